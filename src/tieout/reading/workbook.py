"""Excel workbooks: their sheets, and their cells as text."""

import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from tieout.errors import InputError, Problem
from tieout.reading.forms import Form, form_of
from tieout.reading.headers import Line
from tieout.reading.part import unreadable
from tieout.reading.sheet_records import scan_records
from tieout.reading.sheet_xml import SheetFacts, scan_sheet
from tieout.reading.text import PADDING
from tieout.reading.unpack import MAX_UNPACKED, UNPACKING_ERRORS


class Number(str):
    """The text of a cell that holds a number."""


class NumberOf1904(Number):
    """One in a workbook whose days count from 1904."""


class Sheet:
    def __init__(self, path: Path, file: str, name: str) -> None:
        with _opened(path, file) as book:
            self._facts = _facts(path, file, name, book.sheet_names.index(name))
            self._sheet: CalamineSheet = book.get_sheet_by_name(name)
        self._overlay = self._facts.cells_without_value
        for (top, left), (bottom, right) in self._sheet.merged_cell_ranges or ():
            bottom, right = map(min, (bottom, right), self._sheet.end or (0, 0))
            self._overlay |= dict.fromkeys(product(range(top + 1, bottom + 1), range(left, right + 1)), "#MERGED!")

    def rows(self) -> Iterator[Line]:
        if not self._sheet.start:
            return
        left, number = self._sheet.start[1], NumberOf1904 if self._facts.counts_from_1904 else Number
        for row, values in enumerate(self._sheet.iter_rows()):
            cells = enumerate(values, left)
            yield row + 1, [self._overlay.get((row, at)) or _text(value, number) for at, value in cells]

    def hidden_lines(self) -> list[int]:
        """The lines of the hidden rows that hold anything."""
        hidden = self._facts.hidden_rows
        return [line for line, cells in self.rows() if line - 1 in hidden and any(cells)] if hidden else []

    def is_column_hidden(self, position: int) -> bool:
        """Whether the cell at this place in one of `rows` is in a hidden column."""
        _, left = self._sheet.start or (0, 0)
        return any(left + position in columns for columns in self._facts.hidden_columns)


def list_sheets(path: Path, file: str) -> dict[str, bool]:
    """Each sheet's name, and whether it is visible."""
    with _opened(path, file) as book:
        return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in book.sheets_metadata}


@contextmanager
def _opened(path: Path, file: str) -> Iterator[CalamineWorkbook]:
    try:
        if form_of(path) is Form.XLSX:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                    raise InputError(Problem(file, "unpacks to more than 2 GiB", "Save the table as CSV or Parquet."))
        with path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
            yield book
    except (CalamineError, ElementTree.ParseError, struct.error, LookupError, *UNPACKING_ERRORS) as error:
        if isinstance(error, OSError) and error.filename:
            raise unreadable(file, error) from None
        remedy = "Save it again as .xlsx, with no password."
        raise InputError(Problem(file, f"is not a readable workbook ({error})", remedy)) from None


def _facts(path: Path, file: str, sheet: str, sheet_number: int) -> SheetFacts:
    if form_of(path) is Form.XLS:
        return scan_records(path, sheet_number)
    with zipfile.ZipFile(path) as archive:
        return scan_sheet(archive, sheet, file)


def _text(value: object, number: type[Number]) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # Excel keeps 15 digits, so a longer number is shown as what it is: one that has lost its end.
        return number(f"{value:.14E}" if abs(value) >= 10**15 else repr(value).removesuffix(".0"))
    return str(value).strip(PADDING)
