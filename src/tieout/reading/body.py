"""The rows under a header. Each is data, or is skipped for a recorded reason, or is a problem."""

import re
from collections.abc import Iterable, Iterator

from tieout.engines.sql import literals
from tieout.errors import Location, Problem, Problems, shown
from tieout.outputs.model import counted
from tieout.reading.amounts import read_amount
from tieout.reading.habits import spill_positions
from tieout.reading.headers import Header, Line, cell_at, header_words
from tieout.reading.part import Part

_TOTAL_WORDS = ("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totaal", "totale")
_TOTAL = re.compile(f"(?:{'|'.join(_TOTAL_WORDS)}):?|total .*", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")


def data_rows(part: Part, rows: Iterable[Line], problems: Problems) -> Iterator[Line]:
    header, reading = part.own_header, part.reading
    key = header.positions.get(header.schema.key.name, 0)
    key_name = header.names[key].lower()
    width = part.habits.row_width
    unnamed = [at for at in spill_positions(header) if not header.names[at] and at < width]

    def problem(line: int, found: str, remedy: str) -> None:
        problems.add([Problem.at(Location(reading.file, line), found, remedy)])

    for line, cells in rows:
        if line == header.line:
            continue
        first = cells[key].lower() if key < len(cells) else ""
        if line < header.line or first in ("", key_name) or _TOTAL.fullmatch(first):
            if not any(cells):
                reading.skip("blank")
                continue
            if line < header.line:
                if _looks_like_data(header, cells):
                    problem(line, "a row of data above the header", f"Move the header up from line {header.line}.")
                reading.skip("title")
                continue
            if first and first == key_name:
                if header_words(cells) != header_words(header.names):
                    problem(line, "a second header that differs from the first", "Put that table in its own file.")
                reading.skip("repeated header")
                continue
            if _is_total(header, cells):
                part.total_rows.append((line, cells + [""] * len(part.header.names)))
                reading.skip("total")
                continue
        if part.total_rows and len(header.names) > 2 and sum(map(bool, cells)) == 1:  # Such as the day of a report.
            reading.skip("remark under the total")
            continue
        while part.total_rows:
            problem(part.total_rows.pop()[0], "a Total row with more rows below it", "Keep only the one at the foot.")
        if len(cells) != width or any(cells[len(header.names) :]):
            row = shown((reading.separator or ",").join(cells))
            found = f"{counted(len(cells), 'cell')} where {width} are expected, in {row}"
            problem(line, found, "Give the row one cell for each column, and quote a cell that holds the separator.")
            continue
        for at in unnamed:
            if cells[at][:1].isdigit():
                problem(line, f"{shown(cells[at])} stands under no name, after an amount", "Quote the whole amount.")
        yield line, cells


def is_total_label(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def not_a_key(header: Header) -> list[str]:
    """Conditions for a row whose key is a Total's label or the header again, in any usual letter case."""
    key = header.schema.key.name
    words = [header.name_of(key), *_TOTAL_WORDS, *(f"{word}:" for word in _TOTAL_WORDS)]
    cases = {case(word) for word in words for case in (str, str.lower, str.upper, str.title, str.capitalize)}
    return [f"{key} in {literals(sorted(cases))}", *(f"{key} like '{word} %'" for word in ("Total", "TOTAL", "total"))]


def skip_titles(part: Part, head: Iterable[Line], problems: Problems) -> None:
    """Record the rows above the header, for a file whose other rows never pass through Python."""
    list(data_rows(part, (row for row in head if row[0] < part.header.line), problems))


def _is_total(header: Header, cells: list[str]) -> bool:
    """Whether the row is a Total's label with only numbers and currencies beside it, and no customer of that name."""
    money = {header.positions.get(column.name) for column in header.schema.of_type("amount", "currency")}
    words = [
        cell
        for at, cell in enumerate(cells)
        if _TOTAL.fullmatch(cell) or (at not in money and _LETTER.match(cell) and not read_amount(cell).readings)
    ]
    return len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))


def _looks_like_data(header: Header, cells: list[str]) -> bool:
    values = {name: cell_at(cells, index) for name, index in header.positions.items()}
    needed = [column for column in header.schema.columns if column.required and column.name in values]
    numbers = [values[column.name] for column in needed if column.type in ("amount", "rate")]
    has_digit = any(character.isdigit() for character in values.get(header.schema.key.name, ""))
    is_full = all(values[column.name] for column in needed)
    return is_full and (all(read_amount(number).readings for number in numbers) if numbers else has_digit)
