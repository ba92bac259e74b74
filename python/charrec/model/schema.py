"""Format 3 of the model file: what its JSON may hold. docs/model-files.md describes it.

These types stand apart from the classes that compute, and change only with a new format. A
`Tensor` is the name of an array in the same file.
"""

from typing import Any

from msgspec import Struct

Tensor = str


class _Part(Struct, forbid_unknown_fields=True):
    pass


class Scale(_Part, tag="scale"):
    offset: Tensor
    gain: Tensor
    base: Tensor


class Keep(_Part, tag="keep"):
    kept: Tensor
    constants: Tensor


class Project(_Part, tag="project"):
    axes: Tensor


Steps = list[Scale | Keep | Project]


class Network(_Part):
    sizes: list[int]
    transfers: list[str]
    cascade: bool
    weights: Tensor
    input_steps: Steps
    output_steps: Steps
    solver: str
    parameters: dict[str, Any]


class Svm(_Part):
    kernel: str
    gamma: float
    degree: int
    vectors: Tensor
    coefficients: Tensor
    intercepts: Tensor
    counts: list[int]
    input_steps: Steps
    output_steps: Steps


class Convolution(_Part):
    channels: int
    kernel: tuple[int, int]
    stride: tuple[int, int]
    dilation: int
    upscale: int
    skip: int | None
    relu: bool


class ConvNetwork(_Part):
    layers: list[Convolution]
    weights: Tensor


class Preparation(_Part):
    features: list[str]
    grid: tuple[int, int]
    smooth: str | None
    threshold: str | None
    polarity: str | None
    usual_size: float
    encoder: ConvNetwork | None = None


class Column(_Part):
    name: str
    categories: list[str] | None


class Table(_Part):
    inputs: list[Column]
    targets: list[str]
    regression: bool
    one_hot: bool
    order: list[str]
    by_position: bool
    units: dict[str, str]


class Prototypes(_Part):
    means: Tensor
    radius: float


class Predictor(_Part, tag="predictor", tag_field="kind"):
    """Gives a class or numbers for one sample."""

    labels: list[str]
    code: str
    network: Network | None
    svm: Svm | None
    preparation: Preparation | None
    takes_images: bool
    table: Table | None
    novelty: Svm | None
    prototypes: Prototypes | None
    training: dict[str, Any]
    """The recipe and the history. No answer depends on them."""
    least_logit: float | None = None


class Reader(_Part, tag="reader", tag_field="kind"):
    """Finds and reads the text of a page."""

    characters: str
    detector: ConvNetwork
    recogniser: ConvNetwork
    calibration: dict[str, float]


Content = Predictor | Reader
