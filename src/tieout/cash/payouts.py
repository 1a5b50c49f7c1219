"""The Payout and Arrival proofs: a payout is the sum of the rows that name it, and is one line at the bank."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from tieout.cash.amounts import amount_in
from tieout.cash.balances import Account
from tieout.cash.pairing import CashRow, Pairing
from tieout.cash.proofs import Finding, Outcome, Proof, disagreement
from tieout.cash.stated_points import DAY
from tieout.engines import Engine
from tieout.ledger.cash_kinds import BANK_LINE, PAYOUT
from tieout.ledger.period import Period, Span
from tieout.money import total
from tieout.reports.model import counted

Status = Literal["arrived", "in_transit", "missing", "failed", "unproved"]
STATUS_WORDS: dict[Status, str] = {
    "arrived": "arrived", "in_transit": "in transit", "missing": "missing", "failed": "failed", "unproved": "unproved",
}  # fmt: skip

_LONGEST_WAIT = timedelta(days=45)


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
    is_first: bool
    failed_on: date | None
    value: Decimal | None


@dataclass(frozen=True)
class Payout:
    sent: Sent
    line: CashRow | None  # At the bank, on whatever day.
    status: Status  # At the period's end.
    is_lost: bool  # The statements cover all its days, those after the period too, and have no line.
    is_paired_by_decision: bool

    @property
    def is_paired_by_amount_alone(self) -> bool:
        line, sent = self.line, self.sent
        is_named = line and (sent.source in line.named_processors or sent.payout_id.lower() in line.words)
        return bool(line and not is_named and not self.is_paired_by_decision)

    @property
    def contents(self) -> Outcome:
        sent = self.sent
        if sent.is_implied:  # Its amount is the sum of its rows, so only the bank states another figure.
            return "ties" if self.line else "unproved"
        if sent.contents_total in (sent.taken_from_balance, sent.amount):
            return "ties"
        return "unproved" if sent.contents_total is None or sent.is_first else "differs"


def judge_payouts(
    engine: Engine, pairing: Pairing, accounts: Sequence[Account], period: Period, payout_days: int
) -> list[Payout]:
    """The period's payouts, and earlier ones that had not arrived when it began."""
    end = period.last or _last_known_day(accounts)
    values = f"(select account, id, -value as value from saved_movements where kind = '{PAYOUT.name}')"
    query = f"select {', '.join(Sent._fields)} from payouts left join {values} using (account, id)"
    all_sent = [Sent(*row) for row in engine.rows(f"{query} order by day, account, id")]
    usual_banks = {(account, line.account, line.currency) for (account, _), line in pairing.arrivals.items()}
    covered: dict[tuple[str, str], list[Span]] = {}
    for name, currency in {(sent.account, sent.currency) for sent in all_sent}:
        banks = [each for each in accounts if each.is_bank and each.currency == currency]
        banks = [each for each in banks if (name, each.name, currency) in usual_banks] or banks
        covered[name, currency] = _joined([span for bank in banks for span in bank.covered_days])
    payouts = []
    for sent in all_sent:
        line, spans = pairing.arrivals.get((sent.account, sent.id)), covered[sent.account, sent.currency]
        settled_on = max(filter(None, [sent.failed_on, line and line.day]), default=None if sent.amount else sent.day)
        if sent.day > end or (settled_on and settled_on < period.first_or_min):
            continue
        due = sent.day + timedelta(days=payout_days)
        is_lost = not settled_on and any(span.first <= sent.day and due <= span.last for span in spans)
        status: Status
        if settled_on and settled_on <= end:
            status = "failed" if sent.failed_on else "arrived"
        elif line and line.day <= end:
            status = "arrived"
        elif settled_on or (due > end and any(map(period.meets, spans))):
            status = "in_transit"
        else:
            status = "missing" if is_lost else "unproved"
        payouts.append(Payout(sent, line, status, is_lost, line in pairing.decided_lines))
    return payouts


class PayoutProofs:
    def __init__(
        self, payouts: Sequence[Payout], pairing: Pairing, accounts: Sequence[Account], period: Period
    ) -> None:
        self._payouts, self._period = payouts, period
        self._tied = {(each.name, each.currency) for each in accounts if each.outcome == "ties"}
        self._unpaired_credits = [line for line in pairing.unpaired if line.kind == BANK_LINE.name and line.amount > 0]
        self._strays = [line for line in self._unpaired_credits if line.named_processors and period.holds(line.day)]

    def proofs(self) -> Iterator[Proof]:
        for account in sorted({each.sent.account for each in self._payouts}):
            its = [each for each in self._payouts if each.sent.account == account]
            if made := [each for each in its if self._period.holds(each.sent.day)]:
                yield self._contents_proof(account, made)
            yield self._arrival_proof(account, its)
        if self._strays:
            detail = f"{counted(len(self._strays), 'bank line')} from a processor, with no payout."
            yield Proof("Arrival", "the bank", "differs", detail, "Add the processor's export for those days.")

    def findings(self) -> Iterator[Finding]:
        for payout in self._payouts:
            if self._period.holds(payout.sent.day):
                yield from self._contents_findings(payout)
            yield from self._arrival_findings(payout)
        for account in self._accounts_with_no_arrival():
            its = [each.sent for each in self._payouts if each.sent.account == account]
            what = f"No payout of {account} has reached a bank statement yet, so their arrival is unproved."
            amount = total(sent.amount for sent in its if sent.currency == its[0].currency)
            action = "Add the next bank statement."
            yield Finding(
                "arrival_unproved", (account, self._period), what, action, amount, its[0].currency, is_proof=True
            )
        for line in self._strays:
            what = f"{line.account} received {amount_in(line.amount, line.currency)} on {line.day} from a processor, "
            what += "and no payout of that processor has its amount in the days before."
            action = "Add the processor's export for those days. If the payout changed amount or currency, pair them."
            identity = line.account, line.id
            yield Finding(
                "line_without_payout", identity, what, action, line.amount, line.currency, line.at, is_proof=True
            )

    def _contents_proof(self, account: str, payouts: Sequence[Payout]) -> Proof:
        counts = Counter(each.contents for each in payouts)
        outcome: Outcome = "differs" if counts["differs"] else "unproved" if counts["unproved"] else "ties"
        words = {"ties": "adding up", "differs": "not adding up", "unproved": "not proved by the rows that name them"}
        detail = ", ".join(f"{count:,} {words[each]}" for each, count in sorted(counts.items()))
        detail = f"{counted(len(payouts), 'payout')}: {detail}."
        findings = [finding for each in payouts for finding in self._contents_findings(each)]
        first = min(findings, key=lambda finding: finding.kind, default=None)
        if first and outcome == "differs":
            detail += f" {first.what}"
        elif outcome == "unproved" and not first:
            detail += " That is no exception, since the balance ties."
        return Proof("Payout", account, outcome, detail, first.action if first else "")

    def _contents_findings(self, payout: Payout) -> Iterator[Finding]:
        sent = payout.sent
        if payout.contents == "differs" and sent.contents_total is not None:
            figures = disagreement(sent.taken_from_balance, sent.contents_total, sent.currency)
            what = f"The payout {sent.payout_id} at {sent.location} is not the sum of its rows. {figures}."
            action = f"Download its days again, unfiltered. `tieout explain {sent.payout_id}` lists the rows."
            yield _finding("payout_differs", sent, what, action, sent.taken_from_balance - sent.contents_total)
        elif payout.contents == "unproved" and (sent.account, sent.currency) not in self._tied:
            if sent.is_implied:
                why, action = "only its own rows give its amount", "Add the bank statement on which it arrives."
            elif sent.contents_total is None:
                why, action = "no row names it", "Export the column of payout ids, or state the account's balances."
            else:
                why, action = "the export starts among its rows", "Export from further back, or state the balances."
            what = f"What the payout {sent.payout_id} holds is unproved: {why}."
            yield _finding("payout_unproved", sent, what, action, sent.amount)

    def _arrival_proof(self, account: str, payouts: Sequence[Payout]) -> Proof:
        counts = Counter(each.status for each in payouts)
        detail = ", ".join(f"{counts[status]:,} {word}" for status, word in STATUS_WORDS.items() if counts[status])
        detail = f"{counted(len(payouts), 'payout')}: {detail}."
        if lost := [finding for each in payouts if each.is_lost for finding in self._arrival_findings(each)]:
            return Proof("Arrival", account, "differs", f"{detail} {lost[0].what}", lost[0].action)
        if counts["unproved"]:
            return Proof("Arrival", account, "unproved", detail, "Add the bank statements for the days after each.")
        if account in self._accounts_with_no_arrival():
            detail += " None has reached a statement yet."
            return Proof("Arrival", account, "unproved", detail, "Add the next bank statement.")
        if decided := sum(each.is_paired_by_decision for each in payouts):
            detail += f" A person paired {decided:,}."
        if unnamed := sum(each.is_paired_by_amount_alone for each in payouts):
            detail += f" {unnamed:,} paired by amount alone, with a line that does not name the processor."
        return Proof("Arrival", account, "ties", detail)

    def _accounts_with_no_arrival(self) -> list[str]:
        """Those of whose payouts the bank has said nothing, for or against."""
        heard_of = {
            each.sent.account for each in self._payouts if each.line or each.is_lost or each.status == "unproved"
        }
        return sorted({each.sent.account for each in self._payouts} - heard_of)

    def _arrival_findings(self, payout: Payout) -> Iterator[Finding]:
        sent = payout.sent
        named = f"The payout {sent.payout_id} of {amount_in(sent.amount, sent.currency)} on {sent.day}"
        if payout.is_lost:
            action = f"Ask {sent.account} where it was sent. If it was only slow, raise payout_days under [close]."
            action += self._likely_line(sent)
            yield _finding("payout_missing", sent, f"{named} is on no bank statement.", action, sent.amount)
        elif payout.status == "unproved":
            what = f"{named} is unproved: no statement in {sent.currency} covers the days after it."
            yield _finding("arrival_unproved", sent, what, f"Add that statement.{self._likely_line(sent)}", sent.amount)
        elif payout.status == "failed":
            what = f"{named} was taken back on {sent.failed_on}."
            finding = _finding("payout_failed", sent, what, f"Check the bank details at {sent.account}.", sent.amount)
            yield replace(finding, is_proof=False)

    def _likely_line(self, sent: Sent) -> str:
        """Words for the first later credit that names the processor, or that has the amount."""
        for line in self._unpaired_credits:
            is_like = sent.source in line.named_processors or (line.amount, line.currency) == (
                sent.amount,
                sent.currency,
            )
            if is_like and sent.day <= line.day <= sent.day + _LONGEST_WAIT:
                money = amount_in(line.amount, line.currency)
                return f" If it is the {money} of {line.day} ({line.at}), pair it to bank_line-{line.digest}."
        return ""


def _finding(kind: str, sent: Sent, what: str, action: str, amount: Decimal) -> Finding:
    return Finding(
        kind, (sent.account, sent.payout_id), what, action, amount, sent.currency, sent.location, is_proof=True
    )


def _last_known_day(accounts: Sequence[Account]) -> date:
    days = [day for each in accounts for day in (*each.movements.days[-1:], *(span.last for span in each.shown_days))]
    return max(days, default=date.min)


def _joined(spans: Sequence[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.first <= joined[-1].last + DAY:
            joined[-1] = Span(joined[-1].first, max(joined[-1].last, span.last))
        else:
            joined.append(span)
    return joined
