"""Money that left one of the firm's accounts is paired with the line on which it reached another.

An equal amount alone pairs nothing: the text must say so too, or a person. It needs no rate. A bank line that is paired
is no receipt.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from tieout.matching.cash_rows import CashRow, by_day
from tieout.matching.decided_pairs import decided_pairs, opening_lines, role_of_difference
from tieout.matching.line_words import names_the_payout, telling_words, with_what_they_name
from tieout.model.cash_kinds import FAILED_PAYOUT, PAYOUT, TRANSFER
from tieout.model.decisions import Decisions

Fits = Callable[[CashRow, CashRow], bool]


class SignedPair(NamedTuple):
    sent: CashRow
    line: CashRow
    is_decided: bool


class SignedCash(NamedTuple):
    """What the signed closes found."""

    pairs: Sequence[SignedPair] = ()  # Those with both ends in signed days.
    # The status of each payout that the last one left open, by its account and payout id.
    open_payouts: Mapping[tuple[str, str], str] = MappingProxyType({})


class PairingRules(NamedTuple):
    names: Mapping[str, str]  # A pattern for what a bank calls each processor.
    payout_days: int
    start: date = date.min  # Of the books.
    first_day: date = date.min  # Of the period.


@dataclass(frozen=True)
class Pairing:
    pairs: Mapping[CashRow, CashRow] = field(default_factory=dict)  # Each row that was sent, and its line.
    unpaired: Sequence[CashRow] = ()  # The other bank lines, in order of day.
    waiting: Sequence[CashRow] = ()  # The processors' rows that should have a line, and have none.
    decided_lines: Collection[CashRow] = ()  # Those of `pairs` that a person paired.
    opening_lines: Collection[CashRow] = ()  # Those that settle something from before the start.
    signed_alone: Collection[CashRow] = ()  # Those whose other end only a signed close still has.
    signed_as_open: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # The role that takes each decided pair's difference, by the account and id of what was sent.
    difference_roles: Mapping[tuple[str, str], str] = field(default_factory=dict)
    of_customers: Container[CashRow] = ()

    @property
    def arrivals(self) -> dict[tuple[str, str], CashRow]:
        """The bank line of each payout, by the payout's account and id."""
        return {sent.identity: line for sent, line in self.pairs.items() if sent.kind == PAYOUT.name}

    @cached_property
    def unpaired_by_money(self) -> Mapping[tuple[str, Decimal], Sequence[CashRow]]:
        return _by_money(self.unpaired)


def pair_cash(
    rows: Sequence[CashRow],
    rules: PairingRules,
    decisions: Decisions,
    of_customers: Container[CashRow],
    signed: SignedCash,
) -> Pairing:
    """Pair first as people decided, then as was signed, and then by the text. `rows` are in order of day."""
    # A decision still teaches its words when its rows have been put away.
    once_decided = [(pair.sent, pair.line) for pair in signed.pairs if pair.is_decided]
    decided = decided_pairs([*(row for ends in once_decided for row in ends), *rows], decisions)
    rows = with_what_they_name(rows, rules.names, decided, of_customers)
    today = {row.digest: row for row in rows}
    pairs = {today[sent.digest]: today[line.digest] for sent, line in decided if _has_both(today, sent, line)}
    decided_lines = set(pairs.values())
    opening = opening_lines(rows, decisions, {row.digest for ends in pairs.items() for row in ends})
    signed_alone = _keep_as_signed(signed.pairs, today, pairs, rules.first_day)

    settled = {*pairs, *pairs.values(), *signed_alone}
    lines = _OpenLines([row for row in rows if row.is_at_bank and row not in settled], rules, opening)
    failures = {(row.account, row.payout_id): row for row in rows if row.kind == FAILED_PAYOUT.name}
    payouts = [row for row in rows if row.kind == PAYOUT.name and row.amount and row not in settled]
    failed = [row for row in payouts if (row.account, row.payout_id or row.id) in failures]
    sent = [row for row in payouts if (row.account, row.payout_id or row.id) not in failures]
    lines.pair(payouts, names_the_payout)
    lines.pair_payouts(sent, min((row.day for row in rows if row.is_at_bank), default=date.min))
    lines.pair(failed, _is_named)  # The bank may have booked a payout that it then sent back.

    # A payout that never arrived comes back by itself. Any other needs the line on which the bank returned it.
    never_arrived = {(row.account, row.payout_id or row.id) for row in failed if row not in lines.pairs}
    moves = [row for row in rows if row.kind == TRANSFER.name and row.amount]
    moves += [row for payout, row in failures.items() if payout not in never_arrived]
    moves = sorted((row for row in moves if row not in settled), key=by_day)
    lines.pair(moves, lambda row, line: _is_named(row, line) or names_the_payout(row, line), may_be_earlier=True)
    for fits in _between_bank_accounts(of_customers):
        debits = [line for line in lines.remaining() if line.amount < 0 and line.digest not in opening]
        # One from before the start may have arrived unseen, so it takes no later one's line.
        lines.pair(sorted(debits, key=lambda debit: debit.day < rules.start), fits)
    earlier = _moved_before_the_start(lines.remaining(), rows, rules)
    opening |= {line.digest for line in earlier if not line.named_processors and line not in of_customers}

    return Pairing(
        pairs=lines.pairs | pairs,
        unpaired=[line for line in lines.remaining() if line.digest not in opening],
        waiting=[row for row in (*sent, *moves) if row not in lines.pairs],
        decided_lines=decided_lines,
        opening_lines=[line for line in lines.remaining() if line.digest in opening],
        signed_alone=signed_alone,
        signed_as_open=signed.open_payouts,
        difference_roles={ends[0].identity: role_of_difference(*ends) for ends in (*once_decided, *decided)},
        of_customers=of_customers,
    )


def _keep_as_signed(
    signed: Iterable[SignedPair], today: Mapping[str, CashRow], pairs: dict[CashRow, CashRow], first_day: date
) -> set[CashRow]:
    """Add to `pairs` those that were signed. Gives the rows before the period whose other end has been put away."""
    alone, taken = set(), {*pairs, *pairs.values()}
    for sent, line, is_decided in signed:
        ends = [today[row.digest] for row in (sent, line) if row.digest in today]
        if taken.intersection(ends):
            continue
        if not _has_both(today, sent, line):
            if max(sent.day, line.day) < first_day:
                alone.update(ends)
        elif not is_decided:  # Otherwise its decision has been taken out.
            pairs[ends[0]] = ends[1]
            taken.update(ends)
    return alone - taken


def _moved_before_the_start(lines: Iterable[CashRow], rows: Sequence[CashRow], rules: PairingRules) -> list[CashRow]:
    """The first days' credits that name another bank account, whose statements may begin after the debit."""
    first_days = {row.account: row.day for row in reversed(rows) if row.is_at_bank}
    return [
        line
        for line in lines
        if line.amount > 0
        and any(
            line.day - timedelta(days=rules.payout_days) < min(first_days[account], rules.start)
            for account in line.named_accounts & first_days.keys()
        )
    ]


def _by_money(rows: Iterable[CashRow]) -> dict[tuple[str, Decimal], list[CashRow]]:
    found = defaultdict(list)
    for row in rows:
        found[row.currency, row.amount].append(row)
    return found


def _has_both(today: Container[str], sent: CashRow, line: CashRow) -> bool:
    return sent.digest in today and line.digest in today


def _is_named(row: CashRow, line: CashRow) -> bool:
    return line.names(row)


def _between_bank_accounts(of_customers: Container[CashRow]) -> list[Fits]:
    """The signs that a debit and a credit are one move, from the surest to the least."""

    def one_names_the_other(debit: CashRow, credit: CashRow) -> bool:
        is_named = debit.names(credit) or credit.names(debit)
        return is_named and not any(line.named_processors or line in of_customers for line in (debit, credit))

    def names_nobody_else(debit: CashRow, credit: CashRow) -> bool:
        return one_names_the_other(debit, credit) and not telling_words(credit if debit.names(credit) else debit)

    return [lambda debit, credit: debit.names(credit) and credit.names(debit), names_nobody_else, one_names_the_other]


class _OpenLines:
    """The bank lines that are not paired yet."""

    def __init__(self, lines: Sequence[CashRow], rules: PairingRules, opening: Container[str]) -> None:
        self.pairs: dict[CashRow, CashRow] = {}
        self._lines, self._rules, self._opening = lines, rules, opening
        self._by_money = _by_money(lines)

    def pair(self, rows: Iterable[CashRow], fits: Fits, *, may_be_earlier: bool = False) -> None:
        """Give each row, in order of day, the first line of the opposite amount that is in time and fits."""
        for row in rows:
            opposite = self._by_money[row.currency, -row.amount]
            if row not in self.pairs and (line := self._first(row, opposite, fits, may_be_earlier)):
                opposite.remove(line)
                self.pairs[row] = line

    def pair_payouts(self, payouts: Sequence[CashRow], first_line: date) -> None:
        """One from before the start and the statements may have arrived unseen, so it takes no later one's line."""
        for alike in _by_money(payout for payout in payouts if payout not in self.pairs).values():
            early = [payout for payout in alike if payout.day < min(first_line, self._rules.start)]
            chosen = alike[len(early) :]
            for payout in reversed(early):
                if self._count_lines([payout, *chosen]) > self._count_lines(chosen):
                    chosen.insert(0, payout)
            self.pair(chosen, _is_named)

    def remaining(self) -> list[CashRow]:
        taken = {*self.pairs, *self.pairs.values()}
        return [line for line in self._lines if line not in taken]

    def _count_lines(self, payouts: Sequence[CashRow]) -> int:
        """How many of these payouts, all of one amount, would find a line."""
        lines = self._by_money[payouts[0].currency, -payouts[0].amount] if payouts else []
        trial = _OpenLines(lines, self._rules, self._opening)
        trial.pair(payouts, _is_named)
        return len(trial.pairs)

    def _first(self, row: CashRow, lines: Iterable[CashRow], fits: Fits, may_be_earlier: bool) -> CashRow | None:
        days = self._rules.payout_days
        for line in lines:
            waited = (line.day - row.day).days
            # A line that quotes the payout's own id is its line, however late.
            is_in_time = (-days if may_be_earlier else 0) <= waited and (waited <= days or fits is names_the_payout)
            if is_in_time and (row.day < self._rules.start or line.digest not in self._opening) and fits(row, line):
                return line
        return None
