import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "python" / "charrec"
# Each imports only from those after it.
LAYERS = (
    "__main__ cli serve matlab onnx estimators experiments training evaluation reading layout "
    "ocr synth document model data "
    "features network image threads outputs files checks text errors arrays _core"
)
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"})


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                parts = [*getattr(node, "module", "").split("."), *alias.name.split(".")]
                yield from parts[parts.index("charrec") + 1 :][:1] if "charrec" in parts else ()


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports_go_one_way(path):
    layers = LAYERS.split()
    own = layers.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    assert set(imported_layers(path)) <= set(layers[own:])
