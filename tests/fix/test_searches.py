"""What reads a search goes on working once its model stands in a pipeline."""

import pytest

from .support import fix_and_run, refusal

SCALED = """\
X, y = df[COMPLETE], df["price"]
X = StandardScaler().fit_transform(X)
"""
SEARCH = 'GridSearchCV(Ridge({}), {{"alpha": [0.1]}}, cv=2{}).fit(X, y)'


def test_each_reader_finds_its_keys():
    assert fix_and_run(f"""{SCALED}\
search = {SEARCH.format("", "")}
print("%(alpha)s" % search.best_params_, "{{0[alpha]}}".format(search.best_params_))
print("{{alpha}}".format(**search.best_params_), Ridge(**search.best_params_))
print(pd.DataFrame(search.cv_results_)["param_alpha"], search.best_estimator_.coef_)
print("%s: %s" % (search.best_params_, search.best_score_))
""")


def test_the_list_of_candidates_keeps_its_keys_unless_it_is_read_from_a_frame():
    program = f"{SCALED}results = {SEARCH.format('', '')}.cv_results_"
    assert fix_and_run(f'{program}["params"]\nprint(results[0]["alpha"])\n')
    assert "its keys would change" in refusal(f"{program}\nprint(pd.DataFrame(results).params)\n")


def test_a_pipeline_stays_in_the_comprehension_of_its_model():
    assert fix_and_run(f"{SCALED}[{SEARCH.format('tol=n', '')}.best_score_ for n in (1, 2)]\n")


def test_a_function_that_picks_the_best_model_does_not_get_other_keys():
    search = SEARCH.format("", ', refit=lambda found: found["params"].index({"alpha": 0.1})')
    assert "may name the model's parameters" in refusal(f"{SCALED}print({search})\n")


@pytest.mark.parametrize(
    "fit",
    [
        'SelectKBest(f_regression, k=2).fit_transform(X, df["rooms"])',
        'StandardScaler().fit_transform(X, sample_weight=df["rooms"])',
    ],
)
def test_a_pipeline_passes_on_only_the_outcome(fit):
    program = f'X, y = df[COMPLETE], df["price"]\nX = {fit}\ncross_val_score(Ridge(), X, y)\n'
    assert "a pipeline would not pass" in refusal(program)


def test_the_models_of_the_folds_may_be_inspected_but_not_applied():
    program = f"""from sklearn.model_selection import cross_validate
{SCALED}results = cross_validate(Ridge(), X, y, cv=2, return_estimator=True)
print(results["test_score"])
for model in results["estimator"]:
"""
    assert fix_and_run(f"{program}    print(model.coef_)\n")
    assert "would be pipelines" in refusal(f"{program}    print(model.predict(X))\n")
