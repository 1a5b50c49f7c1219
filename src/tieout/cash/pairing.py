"""Money that left one of the firm's accounts is paired with the line on which it reached another.

It needs no rate and no period. A bank line that is paired is no receipt.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.cash.keys import digest_in, digest_sql
from tieout.engines.sql import literals
from tieout.ledger.cash_kinds import BANK_LINE, PAYOUT, TRANSFER
from tieout.ledger.steps import Runner
from tieout.sources.decisions import PAIR, Decisions

_NAMES_AT_THE_BANK = {"stripe": "stripe", "paypal": "pay ?pal", "shopify_payments": "shopify"}
_RUN_ON = "payment|payout|transfer|tech|europe|international|intl|inc|ltd|pte|uk|eu"  # As in STRIPEPAYMENTSUK.
_PAIR_COLUMNS = dict.fromkeys(["kind", "account", "id", "other_kind", "other_account", "other_id"], "varchar")
_PAIR_COLUMNS["is_decided"] = "boolean"


class CashRow(NamedTuple):
    kind: str
    source: str
    account: str
    id: str
    day: date
    amount: Decimal
    currency: str
    words: str  # All that a bank says of it, in lower case.
    at: str
    payout_id: str | None
    digest: str  # In the key of any exception about it.

    @property
    def named_processors(self) -> set[str]:
        return {
            source
            for source, name in _NAMES_AT_THE_BANK.items()
            if re.search(rf"(?<![a-z]){name}({_RUN_ON}|(?![a-z]))", self.words)
        }


class Pairing(NamedTuple):
    arrivals: dict[tuple[str, str], CashRow]  # The bank line of each payout, by the payout's account and id.
    unpaired: list[CashRow]  # The other bank lines and top-ups, in order of day.
    decided_lines: Collection[CashRow]  # Those of `arrivals` that a person paired.


def pair_cash(runner: Runner, payout_days: int, decisions: Decisions, of_customers: Container[CashRow]) -> Pairing:
    """Also makes `pairs`, which has each pair both ways round. An amount alone pairs no line that is `of_customers`."""

    def names_nobody_else(_: CashRow, line: CashRow) -> bool:
        return not line.named_processors and line not in of_customers

    def is_at_another_bank_account(debit: CashRow, credit: CashRow) -> bool:
        return debit.account != credit.account and names_nobody_else(debit, credit)

    rows = _read_rows(runner)
    decided = _decided_pairs(rows, decisions)
    settled = {*decided, *decided.values()}
    rows = [row for row in rows if row not in settled]
    lines = _OpenLines([row for row in rows if row.kind == BANK_LINE.name], payout_days)
    failed = set(runner.engine.rows("select account, id from payouts where failed_on is not null"))
    payouts = [row for row in rows if row.kind == PAYOUT.name and row.amount]
    sent = [row for row in payouts if (row.account, row.id) not in failed]

    arrivals = dict(lines.pair(payouts, _names_the_payout))
    for fits in _names_its_processor, names_nobody_else:
        arrivals |= lines.pair([row for row in sent if row not in arrivals], fits)
    # The bank may have booked a payout that it then sent back.
    arrivals |= lines.pair([row for row in payouts if row not in arrivals], _names_its_processor)

    top_ups = [row for row in rows if row.kind == TRANSFER.name]
    transfers = dict(lines.pair(top_ups, _names_its_processor, may_be_earlier=True))
    waiting = [row for row in top_ups if row not in transfers]
    transfers |= lines.pair(waiting, names_nobody_else, may_be_earlier=True)
    transfers |= lines.pair([line for line in lines.remaining() if line.amount < 0], is_at_another_bank_account)

    runner.engine.load_rows("pairs", _PAIR_COLUMNS, _both_ways(arrivals | transfers | decided, decided))
    unpaired = sorted([*lines.remaining(), *(row for row in top_ups if row not in transfers)], key=_by_day)
    by_payout = {(payout.account, payout.id): line for payout, line in (arrivals | decided).items()}
    return Pairing(by_payout, unpaired, set(decided.values()))


def _decided_pairs(rows: Sequence[CashRow], decisions: Decisions) -> dict[CashRow, CashRow]:
    payouts = {row.digest: row for row in rows if row.kind == PAYOUT.name}
    lines = {row.digest: row for row in rows if row.kind == BANK_LINE.name}
    pairs: dict[CashRow, CashRow] = {}
    for decision in decisions.of(PAIR):
        payout, line = payouts.get(digest_in(decision.key)), lines.get(digest_in(decision.to))
        if not (payout and line):
            continue
        if pairs.get(payout, line) != line or (line in pairs.values() and payout not in pairs):
            raise decision.refusal("this payout or its bank line is paired already", "Keep the one that holds.")
        if line.day < payout.day or line.amount * payout.amount >= 0:
            found = f"the line at {line.at} is earlier than the payout, or goes the other way"
            raise decision.refusal(found, "Name the line on which the payout arrived.")
        pairs[payout] = line
        decisions.applied.add(decision)
    return pairs


class _OpenLines:
    """The bank lines that are not paired yet."""

    def __init__(self, lines: Sequence[CashRow], days: int) -> None:
        self._lines, self._days = lines, days
        self._taken: set[CashRow] = set()
        self._by_money: dict[tuple[str, Decimal], list[CashRow]] = defaultdict(list)
        for line in lines:
            self._by_money[line.currency, line.amount].append(line)

    def pair(
        self, rows: Iterable[CashRow], fits: Callable[[CashRow, CashRow], bool], *, may_be_earlier: bool = False
    ) -> Iterator[tuple[CashRow, CashRow]]:
        """Give each row, in order of day, the first line of the opposite amount that is in time and fits."""
        earliest = -self._days if may_be_earlier else 0
        for row in rows:
            opposite = self._by_money[row.currency, -row.amount]
            for position, line in enumerate(opposite):
                if earliest <= (line.day - row.day).days <= self._days and fits(row, line):
                    self._taken |= {row, opposite.pop(position)}
                    yield row, line
                    break

    def remaining(self) -> list[CashRow]:
        return [line for line in self._lines if line not in self._taken]


def _read_rows(runner: Runner) -> list[CashRow]:
    runner.build("cash", "payouts")
    words = "lower(concat_ws('  ', party, text, reference))"
    columns = f"kind, source, account, id, account_day, amount, currency, {words}, file || ':' || line, payout_id"
    columns += ", " + digest_sql("account", "coalesce(payout_id, id)", amount="if(kind = 'payouts', -amount, amount)")
    kinds = literals(kind.name for kind in (PAYOUT, TRANSFER, BANK_LINE))
    return sorted(
        map(CashRow._make, runner.engine.rows(f"select {columns} from cash where kind in {kinds}")), key=_by_day
    )


def _by_day(row: CashRow) -> tuple[date, str, str]:
    return row.day, row.account, row.id


def _names_the_payout(payout: CashRow, line: CashRow) -> bool:
    return bool(
        re.search(rf"(?<![0-9a-z]){re.escape((payout.payout_id or payout.id).lower())}(?![0-9a-z])", line.words)
    )


def _names_its_processor(row: CashRow, line: CashRow) -> bool:
    return row.source in line.named_processors


def _both_ways(pairs: Mapping[CashRow, CashRow], decided: Collection[CashRow]) -> Iterator[tuple[str | bool, ...]]:
    for pair in pairs.items():
        for row, other in pair, pair[::-1]:
            yield row.kind, row.account, row.id, other.kind, other.account, other.id, pair[0] in decided
