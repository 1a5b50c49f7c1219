"""Tables as an Excel workbook, streamed: real numbers, text as text, and further sheets past Excel's row limit."""

import logging
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from tieout.money import reporting_currency
from tieout.outputs.model import Cell, Table, cell_text, counted, is_number
from tieout.scratch import scratch_folder

log = logging.getLogger(__name__)

SHEET_ROWS = 1_048_575  # Excel's limit, less the header.
_CELL_LENGTH = 32_767  # Excel's limit, in which an emoji counts twice.
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#12574F", "valign": "vcenter"}
_STYLES = {
    "header": _HEADER | {"align": "left", "indent": 1},
    "number_header": _HEADER | {"align": "right", "indent": 2},
    "text": {"num_format": "@", "align": "left", "indent": 1},
    "count": {"num_format": "#,##0"},
    "date": {"num_format": "yyyy-mm-dd", "align": "left", "indent": 1},
}


def write_workbook(path: Path, tables: Iterable[Table]) -> None:
    from xlsxwriter import Workbook  # Here, because most runs write no workbook.
    from xlsxwriter.exceptions import FileCreateError
    from xlsxwriter.utility import xl_rowcol_to_cell

    with scratch_folder() as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
        styles = {name: book.add_format(style) for name, style in (_STYLES | _money_styles()).items()}
        cut_cells: list[str] = []
        for table in tables:
            rows = iter(table.rows)
            for number in count(1):
                sample = list(islice(rows, min(200, SHEET_ROWS)))
                if number > 1 and not sample:
                    break
                sheet = book.add_worksheet(table.title[:26] + (f" {number}" if number > 1 else ""))
                _head(sheet, styles, table.columns, sample)
                line = 0
                for line, row in enumerate(islice(chain(sample, rows), SHEET_ROWS), 1):
                    for column, cell in enumerate(row):
                        if isinstance(cell, str) and _is_too_long(cell):
                            cut_cells.append(f"sheet {sheet.name}, cell {xl_rowcol_to_cell(line, column)}")
                            cell = _cut(cell)
                        _write(sheet, styles, line, column, cell)
                sheet.autofilter(0, 0, line, len(table.columns) - 1)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.
    if cut_cells:
        found = f"{counted(len(cut_cells), 'cell')} cut to Excel's {_CELL_LENGTH:,} characters"
        log.warning("%s: %s, first in %s. No figure is affected.", path.name, found, cut_cells[0])


def _money_styles() -> dict[str, dict[str, str]]:
    """Make the formats of money: no decimal is hidden, and a whole number of yen has no point."""
    decimals = reporting_currency().decimals
    fraction = ("0" * max(decimals, 2)).ljust(12, "#")
    forms = {"money": f"#,##0.{fraction}", "whole_money": f"#,##0.{fraction}" if decimals else "#,##0"}
    return {name: {"num_format": f"{form};[Red]-{form}"} for name, form in forms.items()}


def _is_too_long(text: str) -> bool:
    return len(text) > _CELL_LENGTH // 2 and len(text.encode("utf-16-le")) > 2 * _CELL_LENGTH


def _cut(text: str) -> str:
    """Cut a cell to what fits, after words that say so: nobody scrolls to the end of such a cell."""
    marked = f"[Cut from {len(text):,} characters] {text}"
    return marked.encode("utf-16-le")[: 2 * _CELL_LENGTH].decode("utf-16-le", errors="ignore")


def _head(sheet: Any, styles: dict[str, Any], columns: Sequence[str], sample: list[Sequence[Cell]]) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, 22)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    for index, name in enumerate(columns):
        cells = [row[index] for row in sample]
        sheet.set_column(index, index, min(90, 5 + max(len(cell_text(cell)) for cell in [name, *cells])))
        sheet.write_string(0, index, name, styles["number_header" if any(map(is_number, cells)) else "header"])


def _write(sheet: Any, styles: dict[str, Any], line: int, column: int, cell: Cell) -> None:
    match cell:
        case None:
            pass
        case bool():
            sheet.write_string(line, column, cell_text(cell), styles["text"])
        case int():
            sheet.write_number(line, column, cell, styles["count"])
        case Decimal():
            sheet.write_number(
                line, column, cell, styles["whole_money" if cell == cell.to_integral_value() else "money"]
            )
        case date():
            sheet.write_datetime(line, column, cell, styles["date"])
        case _ if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own markup.
            sheet.write_rich_string(line, column, cell[0], cell[1], cell[2:], styles["text"])
        case _:
            sheet.write_string(line, column, cell, styles["text"])
