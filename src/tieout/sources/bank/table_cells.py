"""What a cell of a bank's table may hold: a figure, a date, a mark or a balance's label."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tieout.reading.amounts import SYMBOLS, TYPED, read_amount
from tieout.reading.dates import read_date
from tieout.reading.workbook import Number
from tieout.sources.bank.table_words import BALANCE_LABEL, IN, OF_THE_BOOKS, OUT, plain

NO_FIGURE = ("", "-", "--", "\u2013", "\u2014")
DATE_IN_TEXT = re.compile(
    r"\b[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}\b|\b[0-9]{1,2}\.?[ -][^\W\d_]{3,10}\.?[ -][0-9]{4}\b"
)

_USUAL_FIGURE = re.compile("-?[0-9]{1,14}[.,][0-9]{2}")
_MARKED = re.compile(r"(?:(CR|DR) ?)?(.*?)(?: ?(?<![A-Z])(CR|DR|DB|OD|[CDSH])\.?)?", re.IGNORECASE | re.DOTALL)
_TIME_AS_IN_OFX = re.compile(r"(?<=^[0-9]{8})[0-9]{6}(\.[0-9]+)?\[[^]]*\]$")  # 20091224120000[0:GMT]
_KEPT_AS_TEXT = re.compile('^="(.*)"$')  # So that Excel does not change it.
_UNIT = re.compile(r"(?:\b(?:in|en) )?[(\[]?(\b[A-Z]{3}\b|\b(?i:euros?|eur|utc)\b|[A-Z]{0,2}[$€£¥])[)\]]?")
# A shoe shop, and the last payment on an invoice.
_MAY_BE_A_LINES_TEXT = {"newbalance", "finalbalance", "balance", "saldo", "solde"}


class Figure(NamedTuple):
    readings: dict[str, Decimal]  # By decimal mark. Empty when the text is no figure.
    side: int  # 1 for CR beside it, -1 for DR, and 0 for neither.
    symbol: str


@lru_cache(maxsize=2**14, typed=True)
def figure_in(cell: str) -> Figure:
    if isinstance(cell, Number):
        return Figure(read_amount(TYPED + cell).readings, 0, "")
    if _USUAL_FIGURE.fullmatch(cell):  # For speed alone.
        return Figure({cell[-3]: Decimal(cell.replace(",", "."))}, 0, "")
    marked = _MARKED.fullmatch(_KEPT_AS_TEXT.sub(r"\1", cell[:101]))
    assert marked
    amount, mark = read_amount(marked[2]), marked[1] or marked[3]
    return Figure(amount.readings, side_of(mark) if mark else 0, amount.symbol)


def is_figure(cell: str) -> bool:
    return bool(figure_in(cell).readings)


def decimal_mark_in(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first figure that only one mark makes sense of."""
    readings = (figure_in(cell).readings for cell in cells)
    return next((mark for reading in readings if len(reading) == 1 for mark in reading), None)


@lru_cache(maxsize=2**14)
def dates_in(cell: str) -> dict[str, datetime]:
    """What the cell means in each order of day, month and year. Empty when it is no date."""
    if len(cell) >= 50:
        return {}
    return read_date(_TIME_AS_IN_OFX.sub("", _KEPT_AS_TEXT.sub(r"\1", cell)).removesuffix("."))


def side_of(mark: str) -> int:
    word = plain(mark) or mark
    return 1 if word in IN else -1 if word in OUT else 0


@lru_cache(maxsize=4096)
def without_unit(name: str) -> tuple[str, str]:
    """Split a header from its currency: `Deposits (SGD)` is `Deposits` and `SGD`."""
    for unit in _UNIT.finditer(name[:100]):
        symbol = "EUR" if unit[1].upper().startswith("EURO") else unit[1].upper()
        if symbol in SYMBOLS or symbol == "UTC":
            return name[: unit.start()] + name[unit.end() :], symbol.replace("UTC", "")
    return name, ""


def balance_label(text: str) -> str:
    words = plain(without_unit(DATE_IN_TEXT.sub("", text))[0]) if len(text) < 80 else ""
    label = BALANCE_LABEL.fullmatch(OF_THE_BOOKS.sub("", words))
    return label.lastgroup or "" if label else ""


def may_be_a_lines_text(text: str) -> bool:
    is_spaced_out = all(len(word) == 1 for word in text.split())  # Only a bank writes S A L D O.
    return not is_spaced_out and plain(DATE_IN_TEXT.sub("", text)) in _MAY_BE_A_LINES_TEXT
