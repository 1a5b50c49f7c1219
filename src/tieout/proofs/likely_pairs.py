"""The decisions to suggest for a row with no other end. Only what could be the one is suggested."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from functools import cached_property

from tieout.books.build import Books
from tieout.books.payouts import lines_of_the_amount
from tieout.errors import shown
from tieout.matching.cash_rows import CashRow
from tieout.matching.decided_pairs import is_less_a_charge
from tieout.model.cash_kinds import PAYOUT
from tieout.model.decisions import OPENING, PAIR
from tieout.model.exceptions import Candidate
from tieout.money import amount_in

_LONGEST_WAIT = timedelta(days=45)
_RATES_APART = Decimal("0.1")  # How far a bank's rate can be believed to lie from ours.


class LikelyPairs:
    def __init__(self, books: Books) -> None:
        self._books, self._pairing = books, books.sources.pairing
        self._wait = timedelta(days=books.sources.space.settings.close.payout_days)
        self._waiting = {row.identity: row for row in self._pairing.waiting}
        self._free = set(books.loose_ends.lines)
        self._named = [line for line in books.loose_ends.lines if line.named_processors or line.named_accounts]

    def lines_for(self, account: str, id_: str) -> list[Candidate]:
        """For a processor's row that waits for its line."""
        return [_to_line(line) for line in self._lines_for(self._waiting[account, id_])]

    def of_line(self, line: CashRow) -> list[Candidate]:
        """For a processor's line with no payout: the payouts that it could be, or else one from before the start."""
        candidates = list(self._payouts_by_line.get(line.identity, ()))
        start = self._books.sources.start
        if start and line.day - self._wait < start:
            candidates.append(Candidate(OPENING, "", f"a payout from before {start}"))
        return candidates

    def moves_for(self, identity: tuple[str, str]) -> list[Candidate]:
        """For a line at the bank: the payouts that it could be, and the lines of its amount in other accounts."""
        line = self._unpaired.get(identity)
        others = lines_of_the_amount(line, self._pairing, self._wait) if line else []
        free = [other for other in others if other in self._free and line not in self._pairing.of_customers]
        return [*self._payouts_by_line.get(identity, ()), *map(_to_line, free)]

    @cached_property
    def _payouts_by_line(self) -> dict[tuple[str, str], list[Candidate]]:
        payouts, found = self._books.payouts, defaultdict(list)
        unknown = {(payout.sent.account, payout.sent.id) for payout in payouts if not payout.is_amount_known}
        for row in self._pairing.waiting:
            if row.kind == PAYOUT.name and row.identity not in unknown:
                words = f"payout {row.payout_id or row.id}, {_in_words(row)}"
                for line in self._lines_for(row):
                    found[line.identity].append(Candidate(PAIR, f"payout-{row.digest}", words))
        return found

    def _lines_for(self, row: CashRow) -> list[CashRow]:
        """Those of its amount, and then those that name its processor and have nearly its worth."""
        earliest = row.day if row.kind == PAYOUT.name else row.day - self._wait
        equal = [
            line
            for line in lines_of_the_amount(row, self._pairing, _LONGEST_WAIT)
            if line in self._free and earliest <= line.day and (line.names(row) or line.day <= row.day + self._wait)
        ]
        in_time = (line for line in self._named if line.names(row) and earliest <= line.day <= row.day + self._wait)
        return [*equal, *(line for line in in_time if self._is_nearly(row, line))]

    def _is_nearly(self, row: CashRow, line: CashRow) -> bool:
        if row.currency == line.currency:
            return is_less_a_charge(row.amount, line.amount)
        sent, arrived = self._values.get(row.identity), self._values.get(line.identity)
        if sent is None or arrived is None:
            return row.amount * line.amount < 0
        return abs(sent + arrived) <= abs(sent) * _RATES_APART

    @cached_property
    def _unpaired(self) -> dict[tuple[str, str], CashRow]:
        return {line.identity: line for line in self._pairing.unpaired}

    @cached_property
    def _values(self) -> dict[tuple[str, str], Decimal | None]:
        is_an_end = "kind in ('payouts', 'failed_payouts', 'transfers', 'bank_lines') and paired_id is null"
        rows = self._books.engine.rows(f"select account, id, value from saved_movements where {is_an_end}")
        return {(account, id_): value for account, id_, value in rows}


def or_pair(candidates: Sequence[Candidate]) -> str:
    """A sentence to add to an exception's advice, for the likeliest line."""
    return "".join(f" If it is the {likely.words}, pair the two." for likely in candidates[:1])


def _to_line(line: CashRow) -> Candidate:
    words = " ".join(line.words.split())
    return Candidate(PAIR, f"bank_line-{line.digest}", f"bank line {shown(words)}, {_in_words(line)}")


def _in_words(row: CashRow) -> str:
    return f"{amount_in(abs(row.amount), row.currency)} of {row.day} ({row.at})"
