"""Networks saved by MATLAB: `network` objects in .mat files, and genFunction's .m files."""

from collections.abc import Sequence
from pathlib import Path

from charrec.errors import DataError, OptionError, naming, parsing
from charrec.files import PathLike
from charrec.matlab.functions import read_function
from charrec.matlab.objects import read_object
from charrec.model import Model
from charrec.network import Network

__all__ = ["load_model", "load_network"]
# A field that is missing, or that holds something other than a matrix of the right size.
_SIGNS_OF_DAMAGE = (LookupError, ValueError)


def load_network(path: PathLike, name: str | None = None, initial: bool = False) -> Network:
    """A network with its scaling, solver and parameters. No MATLAB code is run.

    `name` picks one of several in a .mat file. `initial` gives the weights before training.
    """
    with naming(path), parsing("a network that MATLAB saved", *_SIGNS_OF_DAMAGE):
        if Path(path).suffix.lower() != ".m":
            return read_object(Path(path), name, initial)
        if initial or name:
            raise DataError("a genFunction file holds one network, with its final weights only")
        return read_function(Path(path))


def load_model(
    path: PathLike, name: str | None = None, labels: Sequence[str] | None = None
) -> Model:
    """A classifier if the output is softmax or `labels` names the classes; else a regression."""
    network = load_network(path, name)
    if labels is None and network.transfers[-1] == "softmax":
        labels = [str(index) for index in range(network.outputs)]
    wanted = max(2, network.outputs)
    if labels is not None and not len(labels) == len(set(labels) - {""}) == wanted:
        raise OptionError(f"`labels` needs {wanted} different names, in the order of the outputs")
    return Model(tuple(labels or ()), network)
