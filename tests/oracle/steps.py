"""The preprocessing steps that programs are made of, as templates.

In a template `$d` is the data, `$y` its outcomes, and `$a` and `$b` are what the step learned.
"""

from dataclasses import dataclass

from .data import LEVELS


@dataclass(frozen=True)
class Step:
    name: str
    apply: str
    learn: tuple[str, ...] = ()
    """The expressions for `$a` and `$b`."""
    transformer: str | None = None
    """The constructor, where `$a` is a fitted transformer."""
    fit_arguments: str = "$d"
    own_rows: bool = False
    """It learns and applies in one call, so it cannot be carried to other rows."""
    optional: bool = False
    """The program still runs if the step has no effect."""
    gives_array: bool = False

    @property
    def in_place(self):
        return "$d = " not in self.apply

    @property
    def reads_y(self):
        return any("$y" in text for text in (self.apply, *self.learn))


def transformer(name, constructor, columns=None, supervised=False, **traits):
    target = f"$d[{columns!r}]" if columns else "$d"
    arguments = f"{target}, $y" if supervised else target
    learn = (f"{constructor}.fit({arguments})",)
    apply = f"{target} = $a.transform({target})"
    return Step(name, apply, learn, constructor, arguments, gives_array=not columns, **traits)


def derive(rng):
    apply = rng.choice(
        [
            "$d['area'] = np.log1p($d['area'])",
            "$d['area'] = $d['area'] / $d['rooms']",
            "$d['rooms'] = $d['rooms'].clip(lower=25)",
            "$d['distance'] = $d['distance'].apply(lambda value: value * 1.609)",
            "$d['rooms'] = $d[['rooms', 'area']].mean(axis=1)",
            "$d['rooms'] = $d.apply(lambda row: max(row['rooms'], row['area']), axis=1)",
            "$d['rooms'] = np.where($d['rooms'] > 50, $d['rooms'], $d['area'])",
            "$d = $d.assign(area=np.sqrt($d['area']))",
        ]
    )
    return Step("derive", apply, optional=True)


def derive_from_outcome(rng):
    apply = rng.choice(
        [
            "$d['area'] = $y / $d['area']",
            "$d['distance'] = $d['distance'] + np.log($y)",
            "$d['rooms'] = $d['rooms'] * ($y > 100)",
        ]
    )
    return Step("enrich", apply, optional=True)


def fill_column(rng, column, outcome_in_frame):
    cell = f"$d[{column!r}]"
    name = f"fill_{column}"
    apply = rng.choice(
        [
            f"{cell} = {cell}.fillna($a)",
            f"{cell} = {cell}.fillna(value=$a)",
            f"$d.fillna({{{column!r}: $a}}, inplace=True)",
            f"$d = $d.fillna({{{column!r}: $a}})",
            f"$d.loc[{cell}.isna(), {column!r}] = $a",
            f"{cell} = np.where({cell}.isnull(), $a, {cell})",
            f"{cell} = {cell}.replace(np.nan, $a)",
            f"{cell} = {cell}.where({cell}.notna(), $a)",
        ]
    )
    statistics = [f"{cell}.mean()", f"$d.{column}.median()", f"np.nanmedian({cell})"]
    statistics += [f"{cell}.sum() / {cell}.count()", f"{cell}.dropna().quantile(0.5)"]
    by_city = f"$d.groupby('city')[{column!r}]"
    # A small group may have no value at all.
    mapped = f"{cell} = {cell}.fillna($d['city'].map($a)).fillna(0)"
    transformed = f"{cell} = {cell}.fillna({by_city}.transform('mean')).fillna(0)"
    options = [
        *(Step(name, apply, (statistic,)) for statistic in statistics),
        Step(name, apply.replace("$a", rng.choice(["0", "-1", "50.0"]))),
        Step(name, f"{cell} = {cell}.fillna($d['rooms'])"),
        Step(name, mapped, (f"{by_city}.mean()",)),
        Step(name, transformed, own_rows=True),
        transformer(f"{column}_imputer", _simple_imputer(rng), [column]),
    ]
    if outcome_in_frame:
        by_class = f"$d.groupby($d['price'] > 100)[{column!r}].transform('median')"
        options.append(Step(name, f"{cell} = {cell}.fillna({by_class}).fillna(0)", own_rows=True))
    return rng.choice(options)


def fill_columns(rng, columns, outcome_in_frame):
    cells = f"$d[{columns!r}]"
    wider = [*columns, "rooms", "area"]
    options = [
        Step("fill_gaps", f"{cells} = {cells}.fillna($a)", (f"{cells}.median()",)),
        Step("fill_gaps", "$d = $d.fillna($a)", (f"{cells}.mean()",)),
        Step("fill_gaps", "$d.fillna($a, inplace=True)", (f"{cells}.mean().to_dict()",)),
        Step(
            "fill_gaps",
            f"for column in {columns!r}:\n    $d[column] = $d[column].fillna($a[column])",
            (f"{{name: $d[name].median() for name in {columns!r}}}",),
        ),
        Step(
            "fill_gaps",
            f"{cells} = {cells}.apply(lambda column: column.fillna(column.mean()))",
            own_rows=True,
        ),
        Step("fill_gaps", f"{cells} = {cells}.fillna(0)"),
        transformer("imputer", _simple_imputer(rng), columns),
        transformer("imputer", _simple_imputer(rng), wider),
        transformer("imputer", "KNNImputer(n_neighbors=3)", wider),
    ]
    chained = [*wider, "price"] if outcome_in_frame else wider
    return rng.choice([*options, transformer("imputer", "IterativeImputer(max_iter=1)", chained)])


def fill_from_neighbours(rng, columns):
    method = rng.choice(["ffill()", "ffill()", "bfill()", "interpolate()"])
    cells = f"$d[{columns!r}]"
    return Step("fill_gaps", f"{cells} = {cells}.{method}.fillna(0)", own_rows=True)


def _simple_imputer(rng):
    constant = "strategy='constant', fill_value=0"
    return f"SimpleImputer({rng.choice(['', 'strategy=' + repr('median'), constant])})"


def fill_plan(rng):
    apply = "$d['plan'] = $d['plan'].fillna($a).map({'basic': 0, 'plus': 1, 'pro': 2})"
    most_common = rng.choice(["$d['plan'].mode()[0]", "$d['plan'].value_counts().idxmax()"])
    learned = Step("fill_plan", apply, (most_common,))
    return rng.choice([learned, Step("fill_plan", apply.replace("$a", "'basic'"))])


def encode_city(rng, outcome_in_frame, outcome_known):
    mapped = "$d['city'] = $d['city'].map($a)"
    options = [
        Step("encode", mapped.replace("$a", "{'Bergen': 0, 'Lyon': 1, 'Porto': 2, 'Turin': 3}")),
        Step("encode", "$d['city'] = ($d['city'] == 'Lyon').astype(int)"),
        Step("encode", mapped, ("$d['city'].value_counts(normalize=True)",)),
        Step("encode", "$d['city'] = $d['city'].astype('category').cat.codes", own_rows=True),
        transformer("encoder", "OrdinalEncoder()", ["city"]),
    ]
    if outcome_known:
        options.append(Step("encode", mapped, ("$y.groupby($d['city']).mean()",)))
        options.append(transformer("encoder", "TargetEncoder()", ["city"], supervised=True))
    if outcome_in_frame:
        means = "$d.groupby('city')['price']"
        options.append(Step("encode", mapped, (f"{means}.mean()",)))
        options.append(Step("encode", f"$d['city'] = {means}.transform('mean')", own_rows=True))
    return rng.choice(options)


def cap(rng):
    cell = "$d['distance']"
    apply = rng.choice([f"{cell} = {cell}.clip(upper=$a)", f"{cell} = np.minimum({cell}, $a)"])
    limit = rng.choice([f"{cell}.quantile(0.9)", f"np.percentile({cell}, 85)", f"{cell}.mean()"])
    return Step("cap", apply, (limit,), optional=True)


def scale_columns(rng, columns):
    cells = f"$d[{columns[0]!r}]" if len(columns) == 1 else f"$d[{columns!r}]"
    by_hand = [
        (f"{cells} = ({cells} - $a) / $b", (f"{cells}.mean()", f"{cells}.std()")),
        (f"{cells} = ({cells} - $a) / ($b - $a)", (f"{cells}.min()", f"{cells}.max()")),
        (f"{cells} /= $a", (f"{cells}.abs().max()",)),
        (f"{cells} = ({cells} - 50) / 10", ()),
    ]
    options = [Step("rescale", apply, learn, optional=True) for apply, learn in by_hand]
    options.append(Step("rescale", f"{cells} = {cells}.rank(pct=True)", own_rows=True))
    options += 3 * [transformer("scaler", _scaler(rng), columns, optional=True)]
    return rng.choice(options)


def _scaler(rng):
    return rng.choice(["StandardScaler()", "MinMaxScaler()", "RobustScaler()", "MaxAbsScaler()"])


def fill_matrix(rng, is_frame):
    options = 3 * [transformer("imputer", _simple_imputer(rng))]
    options.append(transformer("imputer", "KNNImputer()"))
    if is_frame:
        options.append(Step("fill_gaps", "$d = $d.fillna($a)", ("$d.median()",)))
    else:
        gaps = "$d = np.where(np.isnan($d), $a, $d)"
        options.append(Step("fill_gaps", gaps, ("np.nanmean($d, axis=0)",)))
    return rng.choice(options)


def scale_matrix(rng):
    moments = ("$d.mean(axis=0)", "$d.std(axis=0) + 1e-8")
    options = [
        *5 * [transformer("scaler", _scaler(rng))],
        transformer("scaler", "QuantileTransformer(n_quantiles=10)"),
        transformer("normalizer", "Normalizer()"),
        transformer("expander", "PolynomialFeatures(2, include_bias=False)"),
        transformer("squasher", "FunctionTransformer(np.arcsinh, validate=True)"),
        Step("standardise", "$d = ($d - $a) / $b", moments, optional=True),
        Step("standardise", "$d = $d / $a", ("np.abs($d).max(axis=0) + 1",), optional=True),
        Step("standardise", "$d = $d / 100.0", optional=True),
        Step("standardise", "$d = scale($d)", own_rows=True, gives_array=True),
        Step("standardise", "$d = normalize($d)", gives_array=True),
    ]
    return rng.choice(options)


def reduce_matrix(rng, is_frame, outcome_known):
    options = [transformer("pca", "PCA(n_components=3)")]
    if outcome_known:
        selectors = [
            "SelectKBest(f_regression, k=3)",
            "RFE(Lasso(0.01), n_features_to_select=3, step=9)",
        ]
        options += [transformer("selector", each, supervised=True) for each in selectors]
    if outcome_known and is_frame:
        strongest = "$d.corrwith($y).abs().fillna(0).nlargest(3).index"
        options.append(Step("select", "$d = $d[$a].to_numpy()", (strongest,), gives_array=True))
    return rng.choice(options)


def prepare_by_column(rng, numbers):
    numeric = f"make_pipeline({_simple_imputer(rng)}, {_scaler(rng)})"
    one_hot = f"OneHotEncoder(categories=[{LEVELS['city']}], sparse_output=False)"
    parts = f"[('numbers', {numeric}, {numbers!r}), ('city', {one_hot}, ['city'])]"
    return transformer("preparer", f"ColumnTransformer({parts})")


def report(rng):
    """Statements that learn from the rows, and only show what they learned."""
    return rng.choice(
        [
            "print($d['area'].mean(), $d['area'].std())",
            "print($d[['rooms', 'area']].corr())",
            "print(PCA(2).fit($d[['rooms', 'area']]).explained_variance_ratio_)",
            "preview = StandardScaler().fit_transform($d[['rooms', 'area']])\nprint(preview[:3])",
            "typical = $d['age'].median()\nprint($d['age'].fillna(typical).head())",
            "shown = $d.copy()\nshown['area'] -= shown['area'].mean()\nprint(shown.head())",
            "$d['age'].fillna($d['age'].mean())",
        ]
    )
