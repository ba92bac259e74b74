"""The .m files that genFunction writes. They are parsed, never run."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from charrec.arrays import Floats
from charrec.errors import CharrecError, DataError
from charrec.files import check_file_size
from charrec.matlab.assembly import DELAYS, SEVERAL_PORTS, Layer, Settings, assemble
from charrec.network import Network

# Statements are matched with their white space taken out.
_CONSTANT = re.compile(r"(?:([xy]\d+_step\d+)[._](\w+)|(b\d+|[IL]W\d+_\d+))")
_NAME = re.compile(r"[xy]\d+_step\d+|b\d+|[IL]W\d+_\d+")
_SIGNAL = re.compile(r"[xXyY]p?\d*(\{\d+,ts\})?|a\d+|temp")
_STEP = re.compile(r"(\w+)_(apply|reverse)\([\w{},]+?,([xy]1_step\d+)[\w,.]*\)")
_WRAPPED = re.compile(r"(\w+)_apply\((.*)\)")
_BIAS = re.compile(r"repmat\((b\d+),1,Q\)|(b\d+)")
_LINK = re.compile(r"(IW\d+_1)\*(?:[xX]p?1|X\{1,ts\})|(LW\d+_(\d+))\*a\3")
_BOOKKEEPING = re.compile(r"[\w{},]+'?|cell\(1,TS\)|cell2mat\(Y\)")


def read_function(path: Path) -> Network:
    check_file_size(path.stat().st_size)
    # Only comments can hold other characters.
    return parse_function(path.read_text("ascii", errors="ignore"))


def parse_function(source: str) -> Network:
    constants: dict[str, Floats] = {}
    settings: dict[str, dict[str, Floats]] = defaultdict(dict)
    layers: list[Layer] = []
    steps: dict[str, list[tuple[str, Settings]]] = {"apply": [], "reverse": []}
    assignments = _assignments(source)
    used = " ".join(right for _, right in assignments)
    for left, right in assignments:
        compact = "".join(right.split())
        if constant := _CONSTANT.fullmatch(left):
            step, field, name = constant.groups()
            (settings[step] if step else constants)[field or name] = _matrix(left, right)
        elif left == f"a{len(layers) + 1}":
            layers.append(_layer(compact, constants))
        elif _SIGNAL.fullmatch(left) and (call := _STEP.fullmatch(compact)):
            steps[call[2]].append((call[1], settings[call[3]]))
        elif _SIGNAL.fullmatch(left) and not _BOOKKEEPING.fullmatch(compact):
            raise _edited(f"{left} = {right}")
    if not layers or 0 not in layers[0].links:
        raise DataError("it is not a file that genFunction wrote: it computes no layers")
    if unused := (settings.keys() | constants.keys()) - set(_NAME.findall(used)):
        raise DataError(
            f"it defines {min(unused)} and never uses it; use the file as genFunction wrote it"
        )
    if steps["apply"] and steps["apply"][0][0] == "removeconstantrows":
        steps["apply"][0] = (
            "removeconstantrows",
            {**steps["apply"][0][1], **_stated_inputs(source)},
        )
    return assemble(layers, steps["apply"], steps["reverse"][::-1])


def _assignments(source: str) -> list[tuple[str, str]]:
    """Those of the main function, in order."""
    code = re.sub(r"%.*", "", re.sub(r"\.\.\..*\n", " ", source))
    main = "".join(re.split(r"^[ \t]*function\b", code, flags=re.MULTILINE)[:2])
    if re.search(r"tapdelay|\b[xX]d1\b|\b[aA]d\d", main):
        raise DataError(DELAYS)
    if re.search(r"\bIW\d+_[2-9]|\by2\b|Y\{2,", main):
        raise DataError(SEVERAL_PORTS)
    statements = re.findall(
        r"^[ \t]*([\w.{},]+)[ \t]*=[ \t]*(\[[^]=]*\]|[^;\n]*)", main, re.MULTILINE
    )
    return [(left, right.strip()) for left, right in statements]


def _matrix(name: str, literal: str) -> Floats:
    rows = [row.replace(",", " ").split() for row in re.split(r"[;\n]", literal.strip("[]"))]
    try:
        return np.array([row for row in rows if row], np.float64, ndmin=2)
    except ValueError:
        raise DataError(f"{name} is not a plain matrix of numbers") from None


def _layer(expression: str, constants: dict[str, Floats]) -> Layer:
    wrapped = _WRAPPED.fullmatch(expression)
    transfer, terms = wrapped.groups() if wrapped else ("purelin", expression)
    bias, links = None, {}
    for term in terms.split("+"):
        offset, link = _BIAS.fullmatch(term), _LINK.fullmatch(term)
        name = (offset and (offset[1] or offset[2])) or (link and (link[1] or link[2]))
        if name not in constants:
            raise _edited(expression)
        if link:
            links[int(link[3] or 0)] = constants[name]
        else:
            bias = constants[name]
    return Layer(transfer, bias, links)


def _stated_inputs(source: str) -> dict[str, int]:
    """Only the header's "4xQ" or "Qx4" tells of constant inputs after the last one that is kept."""
    stated = re.search(r"%[^\n]{0,80}?\b(?:(\d{1,7})xQ|Qx(\d{1,7}))\b", source)
    return {"xrows": int(stated[1] or stated[2])} if stated else {}


def _edited(statement: str) -> CharrecError:
    return DataError(
        f"charrec cannot reproduce `{statement[:80]}`; use the file as genFunction wrote it, "
        "or save the network in a .mat file"
    )
