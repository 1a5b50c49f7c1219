"""Excel workbooks: their sheets, and their cells as text."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from tieout.errors import InputError, Problem
from tieout.reading.headers import MAX_COLUMNS, Line
from tieout.reading.part import unreadable
from tieout.reading.text import PADDING
from tieout.reading.unpack import MAX_UNPACKED, UNPACKING_ERRORS

_MAX_AREA = 100_000_000  # The reader holds the whole rectangle that a sheet's cells span.
_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>/]*>')
_ERROR = re.compile(rb'<(?:\w+:)?c (?=[^>]*\bt="e")[^>]*?\br="([A-Z]+)([0-9]+)"[^>/]*>.*?v>(#[^<]*)<', re.DOTALL)
_UNCALCULATED = re.compile(
    rb'<c (?![^>]*\bt="str")[^>]*?\br="([A-Z]+)([0-9]+)"[^>]*><f[^<]*(?:</f>)?(<v ?/>|<v>0?</v>)?</c>'
)


class Number(str):
    """The text of a cell that holds a number."""


class Sheet:
    def __init__(self, path: Path, file: str, name: str) -> None:
        with _opened(path, file) as (archive, book):
            self._overlay = _cells_without_value(archive, name, file)
            self._sheet: CalamineSheet = book.get_sheet_by_name(name)
        for (top, left), (bottom, right) in self._sheet.merged_cell_ranges or ():
            bottom, right = map(min, (bottom, right), self._sheet.end or (0, 0))
            self._overlay |= dict.fromkeys(product(range(top + 1, bottom + 1), range(left, right + 1)), "#MERGED!")

    def rows(self) -> Iterator[Line]:
        if not self._sheet.start:
            return
        left = self._sheet.start[1]
        for row, values in enumerate(self._sheet.iter_rows()):
            yield row + 1, [self._overlay.get((row, at)) or _text(value) for at, value in enumerate(values, left)]


def sheet_names(path: Path, file: str) -> list[str]:
    with _opened(path, file) as (_, book):
        return book.sheet_names


@contextmanager
def _opened(path: Path, file: str) -> Iterator[tuple[zipfile.ZipFile, CalamineWorkbook]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise InputError(Problem(file, "unpacks to more than 2 GiB", "Save the table as CSV or Parquet."))
            with CalamineWorkbook.from_path(path) as book:
                yield archive, book
    except (CalamineError, ElementTree.ParseError, KeyError, *UNPACKING_ERRORS) as error:
        if isinstance(error, OSError) and error.filename:
            raise unreadable(file, error) from None
        remedy = "Save it again as .xlsx, with no password."
        raise InputError(Problem(file, f"is not a readable workbook ({error})", remedy)) from None


def _cells_without_value(archive: zipfile.ZipFile, name: str, file: str) -> dict[tuple[int, int], str]:
    """Error cells and formulas never calculated, which the reader would give as blanks. It checks the size too."""
    workbook = archive.read("xl/workbook.xml")
    is_stale = b'fullCalcOnLoad="1"' in workbook  # Programs that cannot calculate set this, and store 0.
    sheets = ElementTree.fromstring(workbook).iterfind(".//{*}sheet")
    link = {each.get("name"): value for each in sheets for key, value in each.items() if key.endswith("}id")}[name]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.get("Target", "") for each in links}[link]
    cells, rest, width, height = {}, b"", 0, 0
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as xml:
        while chunk := xml.read(2**20):
            whole, _, rest = (rest + chunk).rpartition(b"row>")
            if found := _VALUE.findall(whole):
                width = max(width, *map(_column, {letters for letters, _ in found}))
                height = max(height, int(found[-1][1]))
            for letters, row, error in _ERROR.findall(whole) if b't="e"' in whole else ():
                cells[int(row) - 1, _column(letters)] = error.decode(errors="replace")
            for letters, row, value in _UNCALCULATED.findall(whole) if b"<f" in whole else ():
                if is_stale or b"0" not in value:
                    cells[int(row) - 1, _column(letters)] = "#FORMULA!"
    if width >= MAX_COLUMNS or width * height > _MAX_AREA:
        span = f"spans {width + 1:,} columns and {height:,} rows"
        raise InputError(Problem(file, f"{span}, past {MAX_COLUMNS:,} columns or {_MAX_AREA:,} cells", "Trim it."))
    return cells


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # Excel keeps 15 digits, so a longer number is shown as what it is: one that has lost its end.
        return Number(f"{value:.14E}" if abs(value) >= 10**15 else repr(value).removesuffix(".0"))
    return str(value).strip(PADDING)
