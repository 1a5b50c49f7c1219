"""The SQL files of the rules, with their `$names` filled in."""

import re
from collections.abc import Mapping
from importlib.resources import files


def read_sql(path: str, values: Mapping[str, str]) -> str:
    """`values` are SQL already: literals, or the names of our own tables."""
    text = files("tieout.revenue").joinpath(f"{path}.sql").read_text(encoding="utf-8")
    return re.sub(r"\$(\w+)", lambda name: values[name[1]], text)
