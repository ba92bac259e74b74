"""What a user can ask of training: the keyword arguments, and the flags made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from charrec.checks import Check, checked, flag, number, one_of, several, whole
from charrec.data import TableUse
from charrec.data.noise import KINDS, noise_level
from charrec.errors import OptionError, quoted, suggestion
from charrec.features import FEATURES, check_features, check_grid
from charrec.image import SMOOTHINGS, THRESHOLDS
from charrec.model import Model, ReaderModel, load
from charrec.model.codes import CODES
from charrec.model.loading import is_bundled
from charrec.model.svm import KERNELS
from charrec.network import TRANSFERS
from charrec.network.solvers import PARAMETERS, SOLVERS
from charrec.training.division import check_division

TASK_NAMES = ("letters", "templates", "digits", "printed")
SCALINGS = {
    "none": (),
    "mapminmax": ("removeconstantrows", "mapminmax"),
    "mapstd": ("removeconstantrows", "mapstd"),
    "pca": ("removeconstantrows", "mapstd", "processpca"),
}


class Option(NamedTuple):
    group: str
    check: Check[Any]
    meaning: str


def _option(group: str, check: Check[Any], meaning: str, default: object = None) -> Any:
    return field(default=default, metadata={"option": Option(group, check, meaning)})


def _choice(group: str, choices: Any, lead: str = "") -> Any:
    return _option(group, one_of(choices), lead + ", ".join(choices))


def _as_given(value: Any) -> Any:
    return value


def _start(value: Any) -> Any:
    """The word bundled stays, since the data decides which of the two models it means."""
    return value if isinstance(value, Model | ReaderModel) or is_bundled(value) else load(value)


_names = several(str, ",")
_positive = number(exclusive=True)


@dataclass(frozen=True)
class Options:
    """Checked options. None leaves the choice to the preset."""

    data: Any = _option("Data", _as_given, "a folder of images, a table, IDX, .npz, or a sheet")
    task: str | None = _choice("Data", TASK_NAMES, "built in: ")
    text: str | None = _option("Data", str, "what each line of a sheet holds; | parts lines")
    font: str | None = _option("Data", str, "the font file of --task printed")
    per_class: int | None = _option("Data", whole(1), "use only so many samples of each class")

    target: tuple[str, ...] | None = _option(
        "Tables", _names, "the columns to predict; else the last"
    )
    inputs: tuple[str, ...] | None = _option(
        "Tables", _names, "the columns to use; else all others"
    )
    ignore: tuple[str, ...] | None = _option("Tables", _names, "columns to leave out")
    categorical: tuple[str, ...] | None = _option("Tables", _names, "number columns that are names")
    sheet: str | None = _option("Tables", str, "the sheet of a workbook; else the fullest")
    header: bool | None = _option("Tables", flag, "whether the first row names the columns")
    problem: str | None = _choice("Tables", ("classification", "regression"))

    classic: bool = _option("Recipe", flag, "the published method, not the best one", False)
    seed: int = _option("Recipe", whole(), "the same seed gives the same model", 0)
    classifier: str | None = _choice("Recipe", ("bp", "svm", "ridge"))
    noise: tuple[float, ...] | None = _option(
        "Recipe", several(noise_level), "train on noisy copies too, such as 0.1,0.2"
    )
    noise_kind: str | None = _choice("Recipe", KINDS)
    validation: float | None = _option(
        "Recipe", number(0, 0.9), "hold back this share and score it"
    )
    division: Any = _option(
        "Recipe", check_division, "MATLAB's three parts: 0.7,0.15,0.15, or a .mat file with tr"
    )
    start: Any = _option("Recipe", _start, "go on training this model, or bundled")
    scale: str | None = _choice("Recipe", SCALINGS, "of the inputs: ")
    novelty: float | None = _option(
        "Recipe", number(0, 0.5), "flag unfamiliar input, and this share of the familiar"
    )

    features: tuple[str, ...] | None = _option("Images", check_features, ", ".join(FEATURES))
    grid: tuple[int, int] | None = _option(
        "Images", check_grid, "the size of pixels, such as 10x14"
    )
    smooth: str | None = _choice("Images", ("none", *SMOOTHINGS))
    threshold: str | None = _choice("Images", ("none", *THRESHOLDS))
    distorted: int | None = _option("Images", whole(0, 100_000), "distorted copies of each image")

    hidden: tuple[int, ...] | None = _option("Network", several(whole(1)), "units: 14, or 20,10")
    solver: str | None = _option(
        "Network", one_of(SOLVERS), "trainlm, trainbr, trainscg, traingdx..."
    )
    transfers: tuple[str, ...] | None = _option(
        "Network", several(one_of(TRANSFERS)), "of the hidden layers, or all: tansig,logsig"
    )
    cascade: bool | None = _option("Network", flag, "every layer reads all earlier ones")
    code: str | None = _choice("Network", CODES)
    output_gain: float | None = _option("Network", number(), "times the first output weights")
    genetic: str | None = _choice("Network", ("none", "before", "after"), "a genetic stage: ")
    generations: int | None = _option("Network", whole(1), "of the genetic stage")

    kernel: str | None = _choice("SVM", KERNELS)
    C: float | None = _option("SVM", _positive, "the cost of an error; else cross-validated")
    gamma: float | None = _option("SVM", _positive, "the kernel's scale; else cross-validated")
    nu: float | None = _option("SVM", number(0, 1, exclusive=True), "makes it a nu-SVC")
    degree: int | None = _option("SVM", whole(1, 20), "of the polynomial kernel")

    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Of the solver. Each is an option under its own name."""

    @property
    def table_use(self) -> TableUse:
        return TableUse(
            self.target,
            self.inputs,
            self.ignore,
            self.categorical,
            self.problem,
            self.sheet,
            self.header,
        )

    def given(self, *groups: str) -> list[str]:
        """The options of these groups that the user has set."""
        names = (name for name, option in OPTIONS.items() if option.group in groups)
        values = {**vars(self), **self.parameters}
        return [
            name for name in names if values.get(name) is not None and values[name] is not False
        ]


_FIELDS = {one.name: one.metadata["option"] for one in fields(Options) if one.metadata}
OPTIONS: dict[str, Option] = _FIELDS | {
    name: Option("Solver", *parameter)
    for name, parameter in PARAMETERS.items()
    if name not in _FIELDS
}


def check_option(name: str, value: object) -> Any:
    if name not in OPTIONS:
        raise OptionError(f"there is no option {name!r}; {suggestion(name, OPTIONS)}")
    return checked(quoted(name), OPTIONS[name].check, value)


def check_options(given: Mapping[str, object]) -> Options:
    values = {name: check_option(name, value) for name, value in given.items() if value is not None}
    parameters = {name: values.pop(name) for name in list(values) if name not in _FIELDS}
    return Options(**values, parameters=parameters)


def misfit(name: str, chosen: Mapping[str, Any]) -> str | None:
    """Why an option would have no effect beside the others, if that is plain from them."""
    group, kernel = OPTIONS[name].group, chosen.get("kernel") or "rbf"
    is_svm, solver = chosen.get("classifier") == "svm", chosen.get("solver")
    may_search = chosen.get("genetic") != "none"
    if group == "SVM" and not is_svm:
        return "applies only to `classifier='svm'`"
    if group in ("Network", "Solver") and chosen.get("classifier") in ("svm", "ridge"):
        return f"does not apply to `classifier={chosen['classifier']!r}`"
    if (name == "gamma" and kernel == "linear") or (name == "degree" and kernel != "poly"):
        return f"does not apply to the {kernel} kernel"
    if name == "grid" and "pixels" not in (chosen.get("features") or ["pixels"]):
        return "applies only to `features='pixels'`"
    if name == "generations" and not may_search:
        return "needs `genetic` before or after"
    if group == "Solver" and solver and name not in SOLVERS[solver].defaults:
        return (
            None
            if may_search and name in SOLVERS["genetic"].defaults
            else f"does not apply to {solver}"
        )
    return None
