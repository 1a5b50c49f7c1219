"""The header of a trial balance: which columns name the account, and which pairs hold its balances."""

import re
from typing import NamedTuple

from tieout.reading.headers import plain_name
from tieout.reading.schema import DOWNLOAD, Column, Schema

_SIDES = "{0} {0}yeartodate ytd{0} {0}ytd"
OUTLINE = Schema(DOWNLOAD, tuple(Column(side, "text", _SIDES.format(side)) for side in ("debit", "credit")))
"""Enough to find the header, the separator and a workbook's sheet."""

_ROLES = {
    "code": re.compile("(account)?(code|number|no)"),
    "name": re.compile("account|(account)?(full)?name"),
    "type": re.compile("(account)?type"),
}
_YEAR_TO_DATE = "{0}yeartodate|ytd{0}|{0}ytd"


class Sides(NamedTuple):
    debit: int
    credit: int


class Columns(NamedTuple):
    code: int | None
    name: int | None
    type: int | None
    balances: list[Sides]  # One pair, or one for each month.
    is_unmistakable: bool  # No other table has such a header, so it needs no title.


def find_columns(names: list[str]) -> Columns:
    """The year to date is the balance. Beside it, a plain Debit and Credit are only the month's movement."""
    plain = [plain_name(name) for name in names]
    found = {role: _positions(plain, pattern) for role, pattern in _ROLES.items()}
    to_date = _pairs(plain, _YEAR_TO_DATE)
    balances = to_date or _pairs(plain, "{0}")
    used = {position for positions in (*found.values(), *balances) for position in positions}
    has_no_others = all(position in used for position, name in enumerate(plain) if name)
    code, name, type_ = (next(iter(positions), None) for positions in found.values())
    return Columns(code, name, type_, balances, bool(to_date or (balances and has_no_others)))


def _positions(plain: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [position for position, name in enumerate(plain) if pattern.fullmatch(name)]


def _pairs(plain: list[str], pattern: str) -> list[Sides]:
    debits, credits = (_positions(plain, re.compile(pattern.format(side))) for side in Sides._fields)
    return list(map(Sides, debits, credits)) if len(debits) == len(credits) else []
