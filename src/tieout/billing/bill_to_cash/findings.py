"""What may be said of a placement. It has every finding that applies, and one verdict."""

VERDICTS = {
    "not_on_book": "Invoiced, but the placement is retired or unknown",
    "invoiced_on_hold": "Invoiced, and the account is on hold now",
    "wrong_account": "Invoiced to a customer that is not the placement's account",
    "on_hold": "Not invoiced: the account is on hold",
    "no_fee": "Not invoiced: it has no fee above zero",
    "not_due": "Not invoiced: it is not yet placed",
    "not_invoiced": "Billable and placed, but never invoiced",
    "invoiced_no_fee": "Invoiced, but it has no fee",
    "invoice_differs": "Invoiced for an amount that differs from the fee",
    "invoiced_unpaid": "Invoiced, and nothing is collected",
    "short_paid": "Less is collected than was invoiced",
    "over_paid": "More is collected than was invoiced",
    "settled": "Invoiced and collected in full",
}
"""In the order in which they apply."""

IN_ORDER = ("on_hold", "no_fee", "not_due", "settled")
DEBTS = ("invoiced_unpaid", "short_paid")

FINDINGS = {verdict: words for verdict, words in VERDICTS.items() if verdict not in IN_ORDER} | {
    "fell_through": "Invoiced, but the placement fell through",
    "tax_missing": "Invoiced with less tax than [book] tax_rate gives",
    "shared_name": "Invoiced to its account's name, which another account has too",
    "written_off": "What was still owed has been written off",
    "credited": "Its invoices were credited in full",
    "drafted": "A draft invoice for it has yet to be approved",
    "may_be_invoiced": "Its account has invoices that name no placement",
}

_NAMES = {
    "not_on_book": "Not on the book",
    "invoiced_on_hold": "Invoiced while on hold",
    "not_invoiced": "Never invoiced",
    "invoiced_no_fee": "Invoiced with no fee",
    "invoiced_unpaid": "Unpaid",
    "over_paid": "Overpaid",
}
"""Where a finding's own code, read as words, would not do."""

WRONGLY_INVOICED = {
    "not_on_book": "Credit the invoice, or link it to the right placement.",
    "invoiced_on_hold": "Check that the fee is due. If it is not, credit the invoice.",
    "wrong_account": "Credit it and invoice the right client or, if they are one, mark them as the same customer.",
    "invoiced_no_fee": "Enter the fee in Placemint, or credit the invoice.",
    "invoice_differs": "Credit or invoice the difference, or correct the fee in Placemint.",
    "fell_through": "Credit the invoice, unless the fee is due all the same.",
    "tax_missing": "Invoice the tax, unless this client pays none.",
}
"""The findings that are a fault of the invoice, each with what to do."""

ACTIONS = WRONGLY_INVOICED | {
    "not_invoiced": "Draft its invoice with tieout bill.",
    "invoiced_unpaid": "Look among the unallocated receipts before you chase it.",
    "short_paid": "Chase the rest, or write it off.",
    "over_paid": "Pay the excess back, or keep it as the client's credit.",
    "shared_name": "Check which of those accounts the invoice went to.",
    "credited": "If the fee is still due, invoice it by hand.",
    "drafted": "Approve the draft or delete it, and export the invoices again.",
    "may_be_invoiced": "Before you bill it, link each of those invoices to its placements or to none.",
}


def name_of(finding: str) -> str:
    """A finding or a verdict, as a page calls it."""
    return _NAMES.get(finding) or finding.replace("_", " ").capitalize()
