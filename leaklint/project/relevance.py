"""Tell, without interpreting it, whether a program could hold any rows out."""

import re

from leaklint import limits
from leaklint.project.project import Project
from leaklint.settings.declarations import Declarations
from leaklint.source.parsing import SourceFile

PACKAGES = (
    "autogluon catboost cuml darts dask_ml datasets deepchem fbprophet h2o imblearn iterstrat "
    "keras lifelines lightgbm lightning mlxtend neuralforecast optuna prophet pycaret pyspark "
    "pytorch_lightning scikeras scorecardpy sklearn skopt sktime statsmodels tensorflow tf_keras "
    "torch transformers xgboost"
)
"""The packages that can split rows or train a model."""

_DATA_WORDS = re.compile(r"pandas|polars|numpy|scipy|fillna|impute")
_WORDS = re.compile(
    r"fit\w*\b(?! \w)|(?<![a-wz])train|\.predict|random_?split|\.backward\(|"
    + PACKAGES.replace(" ", "|")
)


def shows_sign_of_ml(source: SourceFile, project: Project) -> bool:
    """For a file that does not parse. An unreadable or very large one may hold anything."""
    content = project.content(source.path)
    if content is None or len(content) > limits.CODE_BYTES:
        return True
    text = content.replace(b"\0", b"").decode(errors="replace").lower()
    return bool(_WORDS.search(text) or _DATA_WORDS.search(text)) or project.imports_any(
        source.path, PACKAGES
    )


def may_hold_rows_out(source: SourceFile, project: Project, declarations: Declarations) -> bool:
    """Every finding needs a split or a model, so other programs need not be interpreted."""
    if declarations.splitters or speaks_of_models(source):
        return True
    return project.imports_any(source.path, PACKAGES)


def speaks_of_models(source: SourceFile) -> bool:
    """A text search, so a comment or a docstring counts."""
    return any(_WORDS.search(cell.text.lower()) for cell in source.cells)
