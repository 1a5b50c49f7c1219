"""Where each payout stands at the period's end."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from tieout.books.accounts import CashAccount
from tieout.books.all_sources import AllSources
from tieout.matching.cash_rows import CashRow
from tieout.matching.payouts import Pairing
from tieout.model.cash_kinds import PAYOUT
from tieout.model.keys import digest_of
from tieout.model.period import DAY, Period, Span
from tieout.model.proofs import Outcome

Status = Literal["arrived", "in_transit", "missing", "failed", "unproved"]
STATUS_WORDS: dict[Status, str] = {
    "arrived": "arrived", "in_transit": "in transit", "missing": "missing", "failed": "failed", "unproved": "unproved",
}  # fmt: skip


class Sent(NamedTuple):
    """A payout as its processor has it."""

    source: str
    account: str
    id: str
    payout_id: str
    day: date
    amount: Decimal
    currency: str
    location: str
    is_implied: bool
    taken_from_balance: Decimal
    contents_total: Decimal | None
    is_first: bool  # The export may start among its rows.
    may_lack_earlier_rows: bool  # An earlier download has rows of its days, from before they were paid out.
    has_all_rows: bool  # Or else a row of its own.
    failed_on: date | None
    value: Decimal | None

    @property
    def digest(self) -> str:
        """That in the key of an exception about its arrival."""
        return digest_of((self.account, self.payout_id), self.amount, self.currency)


@dataclass(frozen=True)
class Payout:
    sent: Sent
    line: CashRow | None  # At the bank, on whatever day.
    status: Status  # At the period's end.
    is_lost: bool  # The statements cover all its days, those after the period too, and have no line.
    is_paired_by_decision: bool
    is_amount_known: bool

    @property
    def contents(self) -> Outcome:
        sent = self.sent
        if sent.is_implied:  # Its amount is the sum of its rows, so only the bank states another figure.
            return "ties" if self.line else "unproved"
        if sent.contents_total in (sent.taken_from_balance, sent.amount):
            return "ties"
        may_lack_rows = sent.contents_total is None or sent.is_first or sent.may_lack_earlier_rows
        return "unproved" if may_lack_rows else "differs"


def judge_payouts(sources: AllSources, accounts: Sequence[CashAccount]) -> list[Payout]:
    """The period's payouts, and earlier ones that had not arrived when it began."""
    pairing, period, wait = sources.pairing, sources.period, timedelta(days=sources.space.settings.close.payout_days)
    end, arrivals = last_day(period, accounts), pairing.arrivals
    values = f"(select account, id, -value as value from saved_movements where kind = '{PAYOUT.name}')"
    query = f"select {', '.join(Sent._fields)} from payouts left join {values} using (account, id)"
    all_sent = [Sent(*row) for row in sources.intake.engine.rows(f"{query} order by day, account, id")]
    covered = _days_at_their_banks(all_sent, arrivals, accounts)
    by_name = {(account.name, account.currency): account for account in accounts}
    waiting = {row.identity: row for row in pairing.waiting if row.kind == PAYOUT.name}
    arrived_as_signed = {row.identity for row in pairing.signed_alone if row.kind == PAYOUT.name}

    def may_have_arrived_unseen(sent: Sent) -> bool:
        """Whether it is from before the start, and nothing shows that it was still on its way then."""
        if not sources.start or sent.day >= sources.start or (sent.account, sent.payout_id) in pairing.signed_as_open:
            return False
        lines = lines_of_the_amount(waiting[sent.account, sent.id], pairing, wait)
        return not any(line.day >= sources.start and not line.named_processors for line in lines)

    payouts = []
    for sent in all_sent:
        line, spans = arrivals.get((sent.account, sent.id)), covered[sent.account, sent.currency]
        needs_no_line = not sent.amount or (sent.account, sent.id) in arrived_as_signed
        settled_on = max(filter(None, [sent.failed_on, line and line.day]), default=sent.day if needs_no_line else None)
        if sent.day > end or (settled_on and settled_on < period.first_or_min):
            continue
        due, account = sent.day + wait, by_name[sent.account, sent.currency]
        is_known = bool(settled_on) or sent.has_all_rows or balances_tie(account, sent.day, sent.day)
        was_missing = pairing.signed_as_open.get((sent.account, sent.payout_id)) == "missing"
        is_covered = was_missing or any(span.first <= sent.day and due <= span.last for span in spans)
        is_lost = is_known and not settled_on and is_covered
        if not (settled_on or is_lost) and may_have_arrived_unseen(sent):
            continue
        status: Status
        if settled_on and settled_on <= end:
            status = "failed" if sent.failed_on else "arrived"
        elif line and line.day <= end:
            status = "arrived"
        elif settled_on or (is_known and due > end and any(map(period.meets, spans))):
            status = "in_transit"
        else:
            status = "missing" if is_lost else "unproved"
        payouts.append(Payout(sent, line, status, is_lost, line in pairing.decided_lines, is_known))
    return payouts


def by_account(payouts: Iterable[Payout]) -> dict[str, list[Payout]]:
    found = defaultdict(list)
    for payout in payouts:
        found[payout.sent.account].append(payout)
    return dict(sorted(found.items()))


def lines_of_the_amount(row: CashRow, pairing: Pairing, wait: timedelta) -> list[CashRow]:
    """The unpaired lines that only their words keep from being this row's other end, the nearest first."""
    earliest = row.day if row.kind == PAYOUT.name else row.day - wait
    lines = [
        line
        for line in pairing.unpaired_by_money.get((row.currency, -row.amount), ())
        if earliest <= line.day <= row.day + wait
        and line.account != row.account
        and (line.names(row) or not (line.named_processors or line in pairing.of_customers))
    ]
    return sorted(lines, key=lambda line: abs(line.day - row.day))


def balances_tie(account: CashAccount, first: date, last: date) -> bool:
    """Whether stated balances on both sides of those days show that no row of them is missing."""
    before = [at for at, point in enumerate(account.points) if point.next_day <= first]
    after = [at for at, point in enumerate(account.points) if point.day_ended >= last]
    points = account.points[before[-1] : max(after[0], before[-1] + 1) + 1] if before and after else []
    return len(points) > 1 and len({point.origin for point in points}) == 1


def last_day(period: Period, accounts: Sequence[CashAccount]) -> date:
    """The period's, or else that of any file."""
    days = [
        day
        for account in accounts
        for day in (*account.movements.days[-1:], *(span.last for span in account.shown_days))
    ]
    return period.last or max(days, default=date.min)


def _days_at_their_banks(
    all_sent: Iterable[Sent], arrivals: Mapping[tuple[str, str], CashRow], accounts: Sequence[CashAccount]
) -> dict[tuple[str, str], list[Span]]:
    """For each processor's account and currency, the days that the statements cover where its payouts go."""
    usual_banks = {(account, line.account, line.currency) for (account, _), line in arrivals.items()}
    covered = {}
    for name, currency in {(sent.account, sent.currency) for sent in all_sent}:
        banks = [bank for bank in accounts if bank.is_bank and bank.currency == currency]
        banks = [bank for bank in banks if (name, bank.name, currency) in usual_banks] or banks
        covered[name, currency] = _joined([span for bank in banks for span in bank.covered_days])
    return covered


def _joined(spans: Sequence[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.first <= joined[-1].last + DAY:
            joined[-1] = Span(joined[-1].first, max(joined[-1].last, span.last))
        else:
            joined.append(span)
    return joined
