"""A statement as its file has it, before its account is settled and its lines are held against other files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.currencies import CURRENCIES
from tieout.doubts import Doubt
from tieout.errors import InputError, Location, Problem, shown
from tieout.model.statements import Balance
from tieout.reading.amounts import to_four_places
from tieout.reading.part import Reading

NOT_BOOKED = "lines that the bank has not booked"
DOWNLOAD_AGAIN = "Download the statement again, and do not edit it."

_CURRENCIES = frozenset(CURRENCIES)
_NO_REFERENCE = ("", "NOTPROVIDED", "NONREF", "EREF", "MARF", "PREF", "KREF+")


@dataclass(frozen=True, eq=False, slots=True)
class BookedLine:
    """A line of a statement, with all that its file says of it. Two that are alike are still two."""

    day: date
    amount: Decimal
    line: int
    party: str = ""
    party_account: str = ""
    text: str = ""
    reference: str = ""
    is_reversal: bool = False
    balance: Decimal | None = None  # After it.
    parts: Sequence["BookedLine"] = ()  # The payments of a batch, which add up to it.
    bank_id: str = ""  # Only one that is the same in every download.

    @property
    def words(self) -> str:
        """The letters and digits of its text, which survive another wrapping, padding or letter case."""
        return re.sub(r"[\W_]+", "", f"{self.party}{self.text}{self.reference}".casefold())


class LeftRow(NamedTuple):
    line: int
    reason: str
    amount: Decimal | None = None
    currency: str | None = None


@dataclass(eq=False)
class BankStatement:
    """A statement of one account and currency."""

    file: str
    form: str  # Files of one form use the same words for the same line.
    account: str  # Blank if the file names none.
    currency: str
    opening: Balance | None
    closing: Balance | None
    lines: list[BookedLine]  # In the order in which they were booked.
    covers: tuple[date, date] | None = None
    is_named_by_settings: bool = False

    @property
    def days(self) -> list[date]:
        """The days of its lines, or failing that of its balances."""
        balances = [balance.day for balance in (self.opening, self.closing) if balance]
        return [booked.day for booked in self.lines] or balances

    @property
    def adds_up(self) -> bool:
        if not (self.opening and self.closing):
            return True
        balance, is_closed = self.opening.amount, False
        for booked in self.lines:
            balance += booked.amount
            if booked.balance is not None:
                is_closed = is_closed or booked.line == self.closing.line
                if booked.balance != balance:
                    return False
        return is_closed or balance == self.closing.amount


@dataclass
class BankFile:
    reading: Reading  # Its rows are the booked lines and the rows left.
    statements: list[BankStatement] = field(default_factory=list)
    left: list[LeftRow] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)


def malformed(file: str, line: int, found: str) -> InputError:
    return InputError(Problem.at(Location(file, line), found, DOWNLOAD_AGAIN))


def exact_amount(text: str, file: str, line: int) -> Decimal:
    """An amount as the statement formats write it: perhaps a sign, either decimal mark, and no grouping."""
    if not re.fullmatch(r"[+-]?(?=.?[0-9])[0-9]{0,30}([.,][0-9]{0,30})?", text):
        raise malformed(file, line, f"{shown(text)} is not an amount")
    amount = to_four_places(Decimal(text.replace(",", ".")))
    if amount is None:
        raise malformed(file, line, f"{shown(text)} is 10^14 or more, or has more than four decimals")
    return amount


def real_day(year: str, month: str, day: str) -> date | None:
    """The day, or None for one that no calendar has and for placeholders such as 9999-12-31."""
    try:
        return date(int(year), int(month), int(day)) if 1900 <= int(year) < 2200 else None
    except ValueError:
        return None


def currency_code(text: str, file: str, line: int) -> str:
    if text.upper() not in _CURRENCIES:
        raise malformed(file, line, f"{shown(text)} is not a currency")
    return text.upper()


def is_reference(text: str) -> bool:
    """Whether the text is a reference, and not one of the words that formats have for none."""
    return text.upper().replace(" ", "").strip("0") not in _NO_REFERENCE


def joined(*texts: str) -> str:
    """The texts on one line, without repeats."""
    return " ".join(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))
