"""The accounting package's trial balance, and how one of its accounts is found by code or by name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

# A package that has no column for the code writes it into the name: 1200 Debtors, 200 - Sales, or Sales (200).
_WITH_A_CODE = (
    re.compile(r"(?P<code>[0-9][0-9A-Za-z.-]*) +(?:[-·] +)?(?P<name>.+)"),
    re.compile(r"(?P<name>.+) \((?P<code>[0-9][0-9A-Za-z.-]*)\)"),
)
_DEBTORS = re.compile(r"(?:accounts? receivables?|(?:trade )?debtors(?: control)?)(?: \(a/r\))?(?: - [a-z]{3})?")


class LedgerLine(NamedTuple):
    """One account of a trial balance."""

    code: str
    name: str  # With its parents, as in Bank:Savings.
    type: str
    balance: Decimal  # A credit is negative.
    line: int

    @property
    def is_bank(self) -> bool:
        return self.type.casefold() == "bank"

    @property
    def is_debtors(self) -> bool:
        """Whether it has a package's own name for them. QuickBooks keeps one such account for each currency."""
        return any(_DEBTORS.fullmatch(spelling) for spellings in self.spellings() for spelling in spellings)

    def spellings(self) -> list[set[str]]:
        """What it may be called, from the surest down: its code, its full name, and then parts of that."""
        parts = [_code_and_name(part.strip()) for part in self.name.split(":")]
        code, own_name = parts[-1]
        ranked = [self.code], [self.name], [code, ":".join(name for _, name in parts)], [own_name, self._last_part]
        return [{comparable(text) for text in texts if text} for texts in ranked]

    @property
    def _last_part(self) -> str:
        return self.name.rpartition(":")[2]


@dataclass(frozen=True)
class TrialBalance:
    file: str
    day: date  # Its balances are those at the end of this day.
    lines: Sequence[LedgerLine]
    made_at: datetime | None = None  # Only QuickBooks says.
    is_on_cash_basis: bool = False  # Then it has no debtors.

    def lines_called(self, name: str) -> list[LedgerLine]:
        """Those that the code or the name fits best."""
        wanted = comparable(name)
        ranked = [(rank, line) for line in self.lines for rank in _ranks(line, wanted)]
        return [line for rank, line in ranked if rank == min(rank for rank, _ in ranked)]


def comparable(name: str) -> str:
    """A name without its case and spacing, or a code without the leading zeros that a spreadsheet drops."""
    name = re.sub(" ?: ?", ":", " ".join(name.casefold().split()))
    return name.lstrip("0") or "0" if name.isdigit() else name


def _code_and_name(text: str) -> tuple[str, str]:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _WITH_A_CODE)), None)
    return (found["code"], found["name"]) if found else ("", text)


def _ranks(line: LedgerLine, wanted: str) -> Iterator[int]:
    return (rank for rank, spellings in enumerate(line.spellings()) if wanted in spellings)
