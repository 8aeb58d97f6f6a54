"""The end of a program: a model, perhaps behind a pipeline, and the ways to score it."""

from .splits import splitter

_MODELS = {
    "Ridge()": ("alpha", [0.1, 1.0]),
    "LinearRegression()": ("fit_intercept", [True, False]),
    "KNeighborsRegressor()": ("n_neighbors", [3, 5]),
    "DecisionTreeRegressor(random_state=0)": ("max_depth", [2, 4]),
    "RandomForestRegressor(n_estimators=5)": ("max_depth", [2, 4]),
}
_METRICS = ["mean_absolute_error", "mean_squared_error", "r2_score"]


def train_and_score(script, stages, folds):
    """`stages` are the steps for a pipeline. `folds` is None, "scores" or "search"."""
    rng, train = script.rng, script.train
    estimator = rng.choice(list(_MODELS))
    parameter, values = _MODELS[estimator]
    model = script.name("model", "regressor", "est")
    cv = rng.choice(["3", splitter(script)])
    fit = f"{model}.fit({train.x}, {train.y})"
    if folds == "search" and stages and script.chance(0.25):
        search = f"GridSearchCV({estimator}, {{{parameter!r}: {values}}}, cv={cv})"
        script.write(f"{model} = {_pipeline(script, stages, search)[0]}", fit)
        script.write(f"print({model}[-1].best_score_)")
    elif folds == "search":
        pipeline, prefix = _pipeline(script, stages, estimator)
        kind, more = rng.choice([("GridSearchCV", ""), ("RandomizedSearchCV", ", n_iter=2")])
        script.write(
            f"{model} = {kind}({pipeline}, {{{prefix + parameter!r}: {values}}}, cv={cv}{more})"
        )
        script.write(fit, f"print({model}.best_params_, {model}.best_score_)")
    else:
        script.write(f"{model} = {_pipeline(script, stages, estimator)[0]}")
        if folds:
            _cross_validate(script, model, cv)
        elif len(script.parts) == 2 and script.parts[1].labelled and script.chance(0.2):
            _score_in_helper(script, model)
            return
        if len(script.parts) > 1 or not folds or script.chance(0.3):
            script.write(fit)
    if not folds and (len(script.parts) == 1 or script.chance(0.2)):
        script.write(f"print({model}.score({train.x}, {train.y}))")
    for part in script.parts[1:]:
        _score(script, model, part)


def refit_for_deployment(script):
    join = "pd.concat" if script.is_frame else "np.vstack"
    script.write(
        f"X_all = {join}([{', '.join(part.x for part in script.parts)}])",
        f"y_all = pd.concat([{', '.join(part.y for part in script.parts)}])",
        "final_scaler = StandardScaler()",
        "final_model = Ridge().fit(final_scaler.fit_transform(X_all), y_all)",
    )


def _pipeline(script, stages, estimator):
    """The expression, and the prefix of the estimator's parameters."""
    if not stages:
        return estimator, ""
    if script.chance(0.5):
        prefix = estimator.partition("(")[0].lower()
        return f"make_pipeline({', '.join([*stages, estimator])})", f"{prefix}__"
    named = [f"('step{index}', {stage})" for index, stage in enumerate(stages)]
    return f"Pipeline([{', '.join(named)}, ('model', {estimator})])", "model__"


def _cross_validate(script, model, cv):
    arguments = f"{model}, {script.train.x}, {script.train.y}"
    script.write(
        script.rng.choice(
            [
                f"scores = cross_val_score({arguments}, cv={cv})\nprint(scores.mean())",
                f"print(cross_val_score({arguments}, cv={cv}))",
                f"results = cross_validate({arguments}, cv={cv})\nprint(results['test_score'])",
                f"guesses = cross_val_predict({arguments}, cv=3)\n"
                f"print(r2_score({script.train.y}, guesses))",
            ]
        )
    )


def _score(script, model, part):
    predictions, metric = script.name("predictions", "y_pred"), script.rng.choice(_METRICS)
    if not part.labelled:
        script.write(f"{predictions} = {model}.predict({part.x})")
        script.write(f"submission = pd.DataFrame({{'price': {predictions}}})", "print(submission)")
    elif script.chance(0.4):
        script.write(f"print({model}.score({part.x}, {part.y}))")
    else:
        script.write(f"{predictions} = {model}.predict({part.x})")
        script.write(f"print({metric}({part.y}, {predictions}))")


def _score_in_helper(script, model):
    script.define(
        "def evaluate(learner, seen, seen_target, unseen, unseen_target):",
        "learner.fit(seen, seen_target)",
        f"return {script.rng.choice(_METRICS)}(unseen_target, learner.predict(unseen))",
    )
    arguments = ", ".join(f"{part.x}, {part.y}" for part in script.parts)
    script.write(f"print(evaluate({model}, {arguments}))")
