"""The Payout proof: a payout is the sum of the rows that name it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tieout.books.build import Books
from tieout.books.payouts import Payout, Sent, by_account
from tieout.model.exceptions import Candidate, ExceptionKind, ExceptionRecord
from tieout.model.proofs import Outcome, Proof, disagreement
from tieout.money import amount_in
from tieout.outputs.model import counted
from tieout.sources.registry import download_with_payouts

DIFFERS = ExceptionKind("payout_differs", "Payout does not add up", is_of_a_proof=True)
UNPROVED = ExceptionKind("payout_unproved", "Payout unproved", is_of_a_proof=True)

_WORDS = {"ties": "adding up", "differs": "not adding up", "unproved": "not itemised in full"}


def prove(books: Books) -> Iterator[Proof | ExceptionRecord]:
    # A lost row would show in these accounts' Balance, which has its own exception where it differs.
    stated = {(account.name, account.currency) for account in books.accounts if account.outcome != "unproved"}
    made = [payout for payout in books.payouts if books.period.holds(payout.sent.day) or not payout.is_amount_known]
    for account, payouts in by_account(made).items():
        exceptions = [_differing(payout.sent) for payout in payouts if payout.contents == "differs"]
        exceptions += [_not_known(payout.sent) for payout in payouts if not payout.is_amount_known]
        unproved = [payout.sent for payout in payouts if payout.contents == "unproved" and not payout.sent.is_implied]
        exceptions += [_unproved(sent) for sent in unproved if (account, sent.currency) not in stated]
        yield _proof(account, payouts, exceptions)
        yield from exceptions


def about_payout(
    kind: ExceptionKind, sent: Sent, what: str, action: str, amount: Decimal, candidates: Sequence[Candidate] = ()
) -> ExceptionRecord:
    return ExceptionRecord(
        kind=kind,
        facts=(sent.account, sent.payout_id),
        what=what,
        action=action,
        amount=amount,
        currency=sent.currency,
        at=sent.location,
        candidates=candidates,
    )


def _proof(account: str, payouts: Sequence[Payout], exceptions: Sequence[ExceptionRecord]) -> Proof:
    counts = Counter(payout.contents for payout in payouts)
    outcome: Outcome = "differs" if counts["differs"] else "unproved" if counts["unproved"] else "ties"
    detail = ", ".join(f"{count:,} {_WORDS[contents]}" for contents, count in sorted(counts.items()))
    detail = f"{counted(len(payouts), 'payout')}: {detail}."
    if outcome == "differs":
        detail += f" {exceptions[0].what}"
    elif outcome == "unproved" and not exceptions:
        is_implied = any(payout.sent.is_implied and not payout.line for payout in payouts)
        why = "the export has all their transactions" if is_implied else "any gap would show in the balance"
        detail += f" That needs no decision, since {why}."
    return Proof("Payout", account, outcome, detail, exceptions[0].action if exceptions else "")


def _differing(sent: Sent) -> ExceptionRecord:
    assert sent.contents_total is not None
    figures = disagreement(sent.taken_from_balance, sent.contents_total, sent.currency)
    what = f"The payout {sent.payout_id} at {sent.location} is not the sum of its transactions. {figures}."
    action = "Download its days again, unfiltered, in place of the file that has them. "
    action += f"`tieout explain {sent.payout_id}` lists the transactions."
    return about_payout(DIFFERS, sent, what, action, sent.taken_from_balance - sent.contents_total)


def _not_known(sent: Sent) -> ExceptionRecord:
    what = f"The amount of the payout {sent.payout_id} of {sent.day} is not known. Its transactions come to "
    what += f"{amount_in(sent.amount, sent.currency)}, but the export may lack some of them."
    action = f"Add {download_with_payouts(sent.source) or 'the list of payouts'}. "
    action += "Or export again, from well before this payout's transactions until after it."
    return about_payout(UNPROVED, sent, what, action, sent.amount)


def _unproved(sent: Sent) -> ExceptionRecord:
    if sent.contents_total is None:
        why, action = (
            "no export itemises it",
            "Export the column of payout ids, or state the account's balances.",
        )
    elif sent.may_lack_earlier_rows:
        why, action = "its days were downloaded before the payout was made", "Download those days again."
    else:
        why, action = "the export starts part of the way through it", "Export from further back, or state the balances."
    return about_payout(
        UNPROVED, sent, f"The total of the payout {sent.payout_id} is unproved: {why}.", action, sent.amount
    )
