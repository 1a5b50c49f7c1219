"""The Arrival proof: a payout is one line at the bank, and a line from a processor is one of its payouts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tieout.books.build import Books
from tieout.books.payouts import STATUS_WORDS, Payout, by_account
from tieout.matching.cash_rows import CashRow
from tieout.model.decisions import ACCEPT, OPENING, PAIR, POST_TO
from tieout.model.exceptions import Candidate, ExceptionKind, ExceptionRecord
from tieout.model.period import Period
from tieout.model.proofs import Proof
from tieout.money import amount_in, total
from tieout.outputs.model import counted
from tieout.proofs.likely_pairs import LikelyPairs, or_pair
from tieout.proofs.payout import about_payout
from tieout.settings import setting_advice

MISSING = ExceptionKind("payout_missing", "Payout missing", (PAIR, POST_TO, ACCEPT), is_of_a_proof=True)
UNPROVED = ExceptionKind("arrival_unproved", "Arrival unproved", (PAIR, POST_TO, ACCEPT), is_of_a_proof=True)
NONE_ARRIVED = ExceptionKind("arrival_unproved", "Arrival unproved", is_of_a_proof=True)
FAILED = ExceptionKind("payout_failed", "Payout failed")
NO_PAYOUT = ExceptionKind(
    "line_without_payout", "Bank line with no payout", (PAIR, OPENING, POST_TO, ACCEPT), is_of_a_proof=True
)


def prove(books: Books) -> Iterator[Proof | ExceptionRecord]:
    likely, payout_days = LikelyPairs(books), books.sources.space.settings.close.payout_days
    for account, payouts in by_account(books.payouts).items():
        exceptions = [found for payout in payouts for found in _not_arrived(payout, likely, payout_days)]
        sent = [payout for payout in payouts if payout.line or payout.status != "failed"]
        if sent and not any(payout.line or payout.is_lost or payout.status == "unproved" for payout in sent):
            exceptions.append(_none_arrived(account, sent, books.period))
        yield _proof(account, payouts, exceptions)
        yield from exceptions
    strays = [line for line in books.loose_ends.lines_without_payout if books.period.holds(line.day)]
    if strays:
        detail = f"{counted(len(strays), 'bank line')} from a processor, with no payout."
        yield Proof("Arrival", "the bank", "differs", detail, "Add the processor's export for those days.")
    yield from (_without_payout(line, likely.of_line(line)) for line in strays)


def _proof(account: str, payouts: Sequence[Payout], exceptions: Sequence[ExceptionRecord]) -> Proof:
    counts = Counter(payout.status for payout in payouts)
    detail = ", ".join(f"{counts[status]:,} {word}" for status, word in STATUS_WORDS.items() if counts[status])
    detail = f"{counted(len(payouts), 'payout')}: {detail}."
    first_of = {exception.kind: exception for exception in reversed(exceptions)}
    if missing := first_of.get(MISSING):
        return Proof("Arrival", account, "differs", f"{detail} {missing.what}", missing.action)
    if UNPROVED in first_of:
        return Proof("Arrival", account, "unproved", detail, "Add the bank statements for the days after them.")
    if not all(payout.is_amount_known for payout in payouts):
        return Proof("Arrival", account, "unproved", f"{detail} Not every amount is known: see the Payout proof.")
    if waiting := first_of.get(NONE_ARRIVED):
        return Proof("Arrival", account, "unproved", f"{detail} None has reached a statement yet.", waiting.action)
    if decided := sum(payout.is_paired_by_decision for payout in payouts):
        detail += f" Paired by decision: {decided:,}."
    return Proof("Arrival", account, "ties", detail)


def _not_arrived(payout: Payout, likely: LikelyPairs, payout_days: int) -> Iterator[ExceptionRecord]:
    sent, candidates = payout.sent, []
    named = f"The payout {sent.payout_id} of {amount_in(sent.amount, sent.currency)} on {sent.day}"
    if payout.is_lost:
        candidates = likely.lines_for(sent.account, sent.id)
        kind, what = MISSING, f"{named} is on no bank statement."
        slower = setting_advice("close", "payout_days", min(max(2 * payout_days, 10), 366))
        action = f"Ask {sent.account} where it was sent.{or_pair(candidates)} Do payouts take more than "
        action += f"{counted(payout_days, 'day')} to arrive? {slower}"
    elif payout.status == "unproved" and payout.is_amount_known:
        candidates = likely.lines_for(sent.account, sent.id)
        kind, what = UNPROVED, f"{named} is unproved: no statement in {sent.currency} covers the days after it."
        action = f"Add that statement.{or_pair(candidates)}"
    elif payout.status == "failed":
        kind, what = FAILED, f"{named} failed, and came back on {sent.failed_on}."
        action = f"Check the bank details at {sent.account}."
    else:
        return
    yield about_payout(kind, sent, what, action, sent.amount, candidates)


def _none_arrived(account: str, payouts: Sequence[Payout], period: Period) -> ExceptionRecord:
    """The bank has said nothing of the account's payouts, for or against."""
    currency = payouts[0].sent.currency
    return ExceptionRecord(
        kind=NONE_ARRIVED,
        facts=(account, period),
        what=f"No payout of {account} has reached a bank statement yet, so their arrival is unproved.",
        action="Add the next bank statement.",
        amount=total(payout.sent.amount for payout in payouts if payout.sent.currency == currency),
        currency=currency,
    )


def _without_payout(line: CashRow, candidates: Sequence[Candidate]) -> ExceptionRecord:
    return ExceptionRecord(
        kind=NO_PAYOUT,
        facts=line.identity,
        what=f"{line.account} received {amount_in(line.amount, line.currency)} on {line.day} from a processor, "
        "which made no payout of that amount in the days before.",
        action="Add the processor's export for those days, with its payouts. If the payout changed amount or currency, "
        "pair the two. If it was sent before the books start, mark it as an opening item.",
        amount=line.amount,
        currency=line.currency,
        at=line.at,
        candidates=candidates,
    )
