"""The generator's built-in materials, with the characters that the recipes teach."""

from functools import cache

from charrec.synth.materials import Materials
from recipes.manifest import characters


@cache
def builtin():
    return Materials.builtin(characters())
