import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_licence_expression_names_the_licences_of_the_notice():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    table = (ROOT / "NOTICE").read_text("utf-8").split("\n\n")[1]
    assert project["license"].split(" AND ") == re.findall(r"^    (\S+)", table, re.M)
