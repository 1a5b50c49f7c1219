"""Customers' money that is on no invoice: receipts that wait, debits that may take one back, and takings."""

from collections.abc import Iterator, Sequence

from tieout.books.build import Books
from tieout.errors import shown
from tieout.matching.receipts.going_back import GoingBack
from tieout.matching.receipts.leftovers import Leftover
from tieout.model.decisions import ACCEPT, ALLOCATE, NOT_A_RECEIPT, OPENING, PAIR, POST_TO, SUPPLIER
from tieout.model.documents import Advance, Invoice
from tieout.model.exceptions import Candidate, ExceptionKind, ExceptionRecord
from tieout.model.links import Receipt
from tieout.money import amount_in
from tieout.outputs.model import counted, first_few
from tieout.proofs.likely_pairs import LikelyPairs, or_pair
from tieout.settings import setting_advice, source_section

UNALLOCATED = ExceptionKind(
    "receipt_unallocated", "Receipt unallocated", (ALLOCATE, NOT_A_RECEIPT, PAIR, OPENING, POST_TO, ACCEPT)
)
GOING_BACK = ExceptionKind(
    "receipt_going_back", "Payment to a customer", (ALLOCATE, SUPPLIER, NOT_A_RECEIPT, POST_TO, ACCEPT)
)
ADVANCE_UNSEEN = ExceptionKind("advance_without_money", "Overpayment not at the bank")
TAKINGS = ExceptionKind("takings_on_no_invoice", "Takings with no invoice")


def prove(books: Books) -> Iterator[ExceptionRecord]:
    """Those of earlier periods are given too, back to the start, since each still bears on what is owed."""
    if not books.debtors:
        return
    sales, last_day = books.sales, books.debtors.as_at
    likely = LikelyPairs(books)
    for leftover in sales.leftovers:
        if leftover.receipt.day <= last_day and not (leftover.explained_on and leftover.explained_on <= last_day):
            yield unallocated(leftover, likely.moves_for(leftover.receipt.identity))
    yield from (_going_back(going) for going in sales.going_back if going.debit.day <= last_day)
    yield from (_unseen(advance) for advance in sales.unseen_advances if advance.day <= last_day)
    if books.sources.space.settings.close.takings is None:
        yield from _takings(books)


def unallocated(leftover: Leftover, moves: Sequence[Candidate] = ()) -> ExceptionRecord:
    """`moves` are the payouts, and the debits of the firm's other accounts, that it could have come from."""
    receipt, amount = leftover.receipt, leftover.amount
    part = "" if amount == receipt.amount else f"{amount_in(amount, receipt.currency)} of "
    # Converted money is hardly ever the same figure. It is likelier that the statement is read in the wrong currency.
    foreign = [one for one in leftover.candidates if receipt.is_at_bank and one.currency != receipt.currency]
    twins = [invoice for invoice in foreign if invoice.total == receipt.amount]
    candidates = _to_allocate([invoice for invoice in leftover.candidates if invoice not in twins])
    if twins:
        file, code = receipt.at.rpartition(":")[0], twins[0].currency
        advice = setting_advice(source_section(file), "defaults", {"currency": code})
        action = (
            f"{twins[0].number} is for the same figure in {code}. If the account is really in {receipt.currency}, "
            f"allocate it. Or is {file} in {code}? {advice}"
        )
    elif leftover.lacking:
        action = (
            f"Export the invoices again, from a date early enough to have {leftover.lacking}. "
            "If it is from before the books start and was never entered, mark this as an opening item."
        )
        candidates.insert(0, Candidate(OPENING, "", f"it settles {leftover.lacking}, from before the start"))
    elif candidates:
        action = "Allocate it to the invoices that it pays, or mark it as not a receipt."
    else:
        action = (
            "If it pays an invoice, allocate it to that invoice, exporting the invoices again if it is not among them. "
            "If the customer keeps it as a credit, accept it. If it is not a customer's money, mark it as not a "
            "receipt, or post it to an account."
        )
    return ExceptionRecord(
        kind=UNALLOCATED,
        facts=receipt.identity,
        what=f"{part}{amount_in(receipt.amount, receipt.currency)} received on {_day_and_words(receipt)} "
        f"is not allocated. {leftover.why}.{_listed('Candidates', leftover.candidates)}",
        action=action + or_pair(moves),
        amount=amount,
        currency=receipt.currency,
        at=receipt.at,
        customer=leftover.customer,
        candidates=[*candidates, *moves],
    )


def _going_back(going: GoingBack) -> ExceptionRecord:
    debit, candidates = going.debit, _to_allocate(going.invoices)
    what = f"{amount_in(-going.amount, debit.currency)} paid out on {_day_and_words(debit)} {going.why}."
    what += _listed("It may be for", going.invoices)
    steps = ["If it is a refund, allocate it to the credit note that it pays or the invoice that it reopens."]
    if not candidates:
        steps = ["If it is a refund, raise a credit note, export the invoices again, and allocate it to that note."]
    if going.payee:
        steps.append(f"If you buy from {shown(going.payee)}, mark them as a supplier, once for all months.")
        candidates.append(Candidate(SUPPLIER, "", f"{going.payee} is a supplier", going.payee))
    return ExceptionRecord(
        kind=GOING_BACK,
        facts=debit.identity,
        what=what,
        action=" ".join([*steps, "If it is anything else, mark it as not a receipt."]),
        amount=going.amount,
        currency=debit.currency,
        at=debit.at,
        customer=going.customer,
        candidates=candidates,
        decided_on={SUPPLIER: going.payee or ""},
    )


def _unseen(advance: Advance) -> ExceptionRecord:
    return ExceptionRecord(
        kind=ADVANCE_UNSEEN,
        facts=(advance.customer, advance.day),
        what=f"Your accounting package has {amount_in(advance.total, advance.currency)} as overpaid or prepaid by "
        f"{shown(advance.customer)} on {advance.day}, and no receipt within a week of that day shows it. "
        "It is not in unapplied cash.",
        action="Add the statement of the account that received it, or correct the package and export again. "
        "If it came under another name, mark the two as the same customer. If it is among takings, accept this.",
        amount=advance.total,
        currency=advance.currency,
        at=advance.at,
        customer=advance.customer,
    )


def _takings(books: Books) -> Iterator[ExceptionRecord]:
    """One for each account, since one setting answers for all its payments."""
    code = books.currency.code
    for account, count, value, rows in books.engine.rows(books.sources.runner.query("takings_on_no_invoice")):
        yield ExceptionRecord(
            kind=TAKINGS,
            facts=(books.period, account),
            what=f"{account} took {amount_in(value, code)} with no invoice, in {counted(count, 'payment')} "
            f"({first_few(rows, len(rows), of=count)}). That is held as unapplied cash, and is not in sales.",
            action=f"Are they sales that have no invoices? {setting_advice('close', 'takings', 'not invoiced')} "
            f"Or are they invoiced in your accounting package? {setting_advice('close', 'takings', 'invoiced')}",
            amount=value,
            currency=code,
            at=rows[0],
        )


def _to_allocate(invoices: Sequence[Invoice]) -> list[Candidate]:
    return [
        Candidate(ALLOCATE, invoice.number, f"{_with_total(invoice)}, to {invoice.customer} on {invoice.issued}")
        for invoice in invoices
    ]


def _listed(heading: str, invoices: Sequence[Invoice]) -> str:
    return f" {heading}: {', '.join(map(_with_total, invoices))}." if invoices else ""


def _with_total(invoice: Invoice) -> str:
    return f"{invoice.number} ({amount_in(invoice.total, invoice.currency)})"


def _day_and_words(line: Receipt) -> str:
    return f"{line.day} ({shown(' '.join(line.words.split()))})"
