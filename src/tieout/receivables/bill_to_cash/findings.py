"""What may be said of a placement. It has every finding that applies, and one verdict."""

VERDICTS = {
    "not_on_book": "Invoiced, but the placement is retired or unknown",
    "invoiced_on_hold": "Invoiced, and the account is on hold now",
    "wrong_account": "Invoiced to a customer that is not the placement's account",
    "on_hold": "Not invoiced: the account is on hold",
    "no_fee": "Not invoiced: it has no fee",
    "not_due": "Not invoiced: it is not yet placed",
    "not_invoiced": "Billable and placed, but never invoiced",
    "invoiced_no_fee": "Invoiced, but it has no fee",
    "invoice_differs": "Invoiced for another amount than the fee",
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
