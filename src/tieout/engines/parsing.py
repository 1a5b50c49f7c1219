"""What a step's query reads."""

import re

_TEXT_OR_COMMENT = re.compile(r"'[^']*'|\"[^\"]*\"|--.*")
_FROM_OF_A_VALUE = re.compile(r"\b(?:distinct|extract\(\w+) from\b")
_READ = re.compile(r"\b(?:from|join)\s+(\w+)\b(?![.(])")
_MADE_BY_WITH = re.compile(
    r"(?:with(?: recursive)?|,)\s+(?:''\s+)*(\w+)(?: \([\w, ]+\))? as (?:not )?(?:materialized )?\("
)


def relations_read(query: str) -> list[str]:
    """The names of its tables and views, without those that it makes itself by `with`.

    This knows only SQL as our steps write it, and a test holds it against DuckDB's parser for each of them. That
    parser is too slow to ask in every run: it would add a tenth to a small close.
    """
    code = _FROM_OF_A_VALUE.sub("", _TEXT_OR_COMMENT.sub("''", query))
    own_names = set(_MADE_BY_WITH.findall(code))
    return [name for name in dict.fromkeys(_READ.findall(code)) if name not in own_names]
