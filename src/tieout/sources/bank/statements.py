"""A statement as its file has it, before its account is settled and its lines are held against other files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.doubts import Doubt
from tieout.model.statements import Balance
from tieout.reading.part import Reading

UNNAMED = "bank"
"""The account of a statement that names none."""
NOT_BOOKED = "lines that the bank has not booked"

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
    remarks: str = ""  # Its text, if it has no other. Its id does not go by them.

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
    layout: str  # Files of one layout use the same words for the same line.
    account: str  # Blank if the file names none.
    currency: str
    opening: Balance | None
    closing: Balance | None
    lines: list[BookedLine]  # In the order in which they were booked.
    covers: tuple[date, date] | None = None
    is_named_by_settings: bool = False
    is_currency_assumed: bool = False  # Neither its file nor its settings give one, so it has the company's.
    own_name: str = ""  # What its file or its settings call the account, before that is settled.
    bank_and_type: tuple[str, str] = ("", "")  # What tells apart accounts of one number.

    @property
    def days(self) -> list[date]:
        """The days of its lines, or failing that of its balances."""
        balances = [balance.day for balance in (self.opening, self.closing) if balance]
        return [booked.day for booked in self.lines] or balances

    def steps(self) -> Iterator[tuple[BookedLine, Decimal, Decimal]]:
        """Each line in the order of days, with the balances before and after it. With no opening one there are none."""
        if self.opening:
            balance = self.opening.amount
            for line in sorted(self.lines, key=lambda line: line.day):
                yield line, balance, (balance := balance + line.amount)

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


def is_reference(text: str) -> bool:
    """Whether the text is a reference, and not one of the words that formats have for none."""
    return text.upper().replace(" ", "").strip("0") not in _NO_REFERENCE


def joined(*texts: str) -> str:
    """The texts on one line, without repeats."""
    return " ".join(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))
