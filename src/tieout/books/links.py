"""What matching found, as the relation `links`: this entry arrives as that one, or pays that invoice."""

from collections.abc import Iterator

from tieout.engines import Engine, Row
from tieout.matching.payouts import Pairing
from tieout.matching.sales_ledger import SalesLedger
from tieout.model.cash_kinds import BANK_LINE, PAYOUT
from tieout.model.links import IN_PACKAGE, Rule
from tieout.model.relations import AMOUNT

_COLUMNS = {
    "kind": "varchar", "account": "varchar", "id": "varchar",
    "target_kind": "varchar", "target_account": "varchar", "target_id": "varchar",
    "rule": "varchar",
    "item": "varchar",  # What is in transit between the two.
    "whole": AMOUNT, "amount": AMOUNT,  # A receipt, and its part that goes to the invoice.
    "settles": AMOUNT,  # That part in the invoice's currency.
    "position": "bigint",
}  # fmt: skip
_PART = {"amount": AMOUNT, "currency": "varchar"}
_UNAPPLIED = {"account": "varchar", "id": "varchar", **_PART}
_ADVANCES = {
    "day": "date", **_PART, "number": "varchar", "applied_on": "date", "party": "varchar",
    "file": "varchar", "line": "bigint",
}  # fmt: skip


def load_links(engine: Engine, pairing: Pairing, sales: SalesLedger) -> None:
    """Also makes `invoice_parties`, which says who each customer of an invoice is, and those of cash on none."""
    links = [*_arrivals(pairing), *_allocations(sales)]
    engine.load_rows("links", _COLUMNS, ((*link, position) for position, link in enumerate(links)))
    engine.load_rows("unapplied_at_processors", _UNAPPLIED, _unapplied_at_processors(sales))
    engine.load_rows("advances_in_package", _ADVANCES, _advances_in_package(sales))
    by_name = {invoice.customer: invoice for invoice in sales.invoices}
    parties = ((name, sales.customer_id(invoice), sales.customer_name(invoice)) for name, invoice in by_name.items())
    engine.load_rows("invoice_parties", dict.fromkeys(["customer", "party_id", "party_name"], "varchar"), parties)


def _arrivals(pairing: Pairing) -> Iterator[Row]:
    for sent, line in pairing.pairs.items():
        rule = Rule.DECISION if line in pairing.decided_lines else None
        item = f"{sent.account} {sent.payout_id if sent.kind == PAYOUT.name and sent.payout_id else sent.id}"
        yield sent.kind, sent.account, sent.id, line.kind, line.account, line.id, rule, item, None, None, None


def _allocations(sales: SalesLedger) -> Iterator[Row]:
    for receipt, invoice, amount, rule, settles in sales.allocations:
        if invoice and receipt.account != IN_PACKAGE:
            kind, id_ = (BANK_LINE.name, receipt.id) if receipt.is_at_bank else receipt.id.split(" ", 1)
            yield (
                kind,
                receipt.account,
                id_,
                "credit_notes" if invoice.is_credit_note else "invoices",
                None,
                invoice.number,
                rule,
                None,
                receipt.amount,
                amount,
                settles,
            )


def _unapplied_at_processors(sales: SalesLedger) -> Iterator[Row]:
    for receipt, amount, *_ in sales.leftovers:
        if not receipt.is_at_bank:
            yield receipt.account, receipt.id, amount, receipt.currency


def _advances_in_package(sales: SalesLedger) -> Iterator[Row]:
    for receipt, invoice, amount, rule, _ in sales.allocations:
        if receipt.account == IN_PACKAGE and rule is not Rule.BEFORE_START:
            applied = (invoice.number, max(invoice.issued, receipt.day)) if invoice else (None, None)
            yield receipt.day, amount, receipt.currency, *applied, receipt.payer, *receipt.at.rsplit(":", 1)
