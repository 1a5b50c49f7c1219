"""CSV outputs. Large ones are written by the engine, so that every engine gives the same bytes and no row passes
through Python. In all of them, text that a spreadsheet would run gets a ' before it.
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path

from tieout.engines import Engine
from tieout.engines.sql import Value, literal

_FORMULA_START, _PLAIN_NUMBER, _NEEDS_QUOTES = "^[-=+@\t\r]", "^[-+]?[0-9]+([.][0-9]+)?$", '[",\r\n]'
_STARTS_A_FORMULA = re.compile(_FORMULA_START).match
_DEFUSED = "^'+[-=+@\t\r]"


def write_csv(engine: Engine, path: Path, columns: Mapping[str, str], rows: str) -> None:
    """Write a query's rows. `columns` gives SQL for the cells under each header, and `rows` is the SQL after `from`."""
    cells = ", ".join(f"coalesce({cell}, '')" for cell in columns.values())
    engine.write_lines(f"select concat_ws(',', {cells}) from {rows}", path, ",".join(columns))


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
    """Write rows that are in Python, in the same form."""
    with path.open("w", encoding="utf-8", newline="") as file:
        line = io.StringIO()
        writer = csv.writer(line)  # Only its own line end makes it quote a lone CR.
        for row in chain([header], rows):
            line.seek(0)
            line.truncate()
            writer.writerow(map(python_cell, row))
            file.write(line.getvalue().removesuffix("\r\n") + "\n")


def would_run(text: str) -> bool:
    return bool(_STARTS_A_FORMULA(text)) and not re.fullmatch(_PLAIN_NUMBER, text)


def text_cell(column: str) -> str:
    safe = defused(column)
    quoted = f"""'"' || replace({safe}, '"', '""') || '"'"""
    special = f"case when regexp_matches({column}, {literal(_NEEDS_QUOTES)}) then {quoted} else {safe} end"
    is_special = f"regexp_matches({column}, {literal(f'{_FORMULA_START}|{_NEEDS_QUOTES}')})"
    return f"case when {is_special} then {special} else {column} end"


def defused(column: str) -> str:
    starts, number = literal(_FORMULA_START), literal(_PLAIN_NUMBER)
    is_formula = f"regexp_matches({column}, {starts}) and not regexp_matches({column}, {number})"
    return f"case when {is_formula} then '''' || {column} else {column} end"


def restorable_text_cell(column: str) -> str:
    """SQL for a cell that is read again: text that only looks defused gets a ' too, so `restored` undoes it all."""
    return text_cell(f"(case when {_looks_defused(column)} then '''' || {column} else {column} end)")


def restorable_text(text: str) -> str:
    """The same for a cell that is in Python."""
    return f"'{text}" if would_run(text) or re.match(_DEFUSED, text) else text


def restored_text(cell: str) -> str:
    return cell[1:] if re.match(_DEFUSED, cell) else cell


def restored(column: str) -> str:
    return f"case when {_looks_defused(column)} then substr({column}, 2) else {column} end"


def number_cell(column: str) -> str:
    return f"cast({column} as varchar)"


def amount_cell(column: str) -> str:
    """An amount of four decimals, with the last two only where they are not zeros."""
    return f"regexp_replace(cast({column} as varchar), '0?0$', '')"


def _looks_defused(column: str) -> str:
    # The first condition only spares most cells the second.
    return f"case when starts_with({column}, '''') then regexp_matches({column}, {literal(_DEFUSED)}) end"


def python_cell(cell: Value) -> Value:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    return f"'{cell}" if isinstance(cell, str) and would_run(cell) else cell
