"""The columns of what sources give. A column that a source does not give is null."""

AMOUNT = "decimal(18, 4)"

PLACE = {
    "source": "varchar",
    "account": "varchar",
    "file": "varchar",
    "line": "bigint",
    "row_order": "bigint",  # Among the rows that were handed over together.
    "batch": "integer",  # The number of that handing over.
}
"""Where a row came from. Every relation has these."""

PARTY = dict.fromkeys(["party_id", "party_email", "party_phone", "party_name", "party_country"], "varchar")
"""What a row says of the other party."""

ENTRIES = {
    "kind": "varchar",  # The name of one of CASH_KINDS.
    "id": "varchar",  # The same in any later download.
    "date": "varchar",  # ISO text, on the source's own clock.
    "amount": AMOUNT,  # Before its fee. Money that goes out is negative.
    "currency": "varchar",
    "fee": AMOUNT,
    "stated_net": AMOUNT,  # What the export itself makes of the amount and the fee.
    "tax": AMOUNT,  # The part of the amount that the source says is tax, without its sign.
    "charged_amount": AMOUNT,  # What the customer was charged or given back, where the processor converted it.
    "charged_currency": "varchar",
    "status": "varchar",  # Of a payment, refund or chargeback that may not have moved money: one of its kind's words.
    "type": "varchar",  # The source's own word for the row, where that says more than its kind.
    "sale_id": "varchar",  # The order or the charge that it pays or gives back. By default, its own id.
    "sale_date": "varchar",  # Where an export goes by the day of the sale, or the day on which a payout was made.
    "is_whole_sale": "boolean",  # A payment's amount is all that its sale was for.
    "gateway": "varchar",  # On a shop's row, what took the money, in lower case. Empty where it cannot tell.
    "payout_id": "varchar",  # Of a payout, or of its failure.
    "paid_in": "varchar",  # The payout that holds it.
    "paid_on": "date",  # That payout's day, only where the export has no rows for its payouts.
    "is_reversal": "boolean",  # A bank marks the line so.
    "party_account": "varchar",
    "text": "varchar",
    "reference": "varchar",
    **PARTY,
}
"""An input row that moves money, once and signed."""

TAX_LINES = f"struct(rate decimal(9, 4), amount {AMOUNT})[]"

ORDERS = {
    "id": "varchar",
    "day": "date",
    "status": "varchar",
    "amount": AMOUNT,
    "currency": "varchar",
    "tax": AMOUNT,  # The part of the amount that is tax.
    "tax_country": "varchar",
    "tax_lines": TAX_LINES,  # Each tax whose rate it names, as a percentage.
    "lines": f"struct(name varchar, amount {AMOUNT}, discount {AMOUNT})[]",  # An amount is before its discount.
    "known_as": "varchar[]",  # What a processor's row may call it, in lower case and with no # before it.
    **PARTY,
}
"""A shop's orders."""

INVOICES = {
    "number": "varchar",
    "is_credit_note": "boolean",  # Its amounts are then negative.
    "customer": "varchar",
    "email": "varchar",
    "reference": "varchar",
    "issued": "date",
    "due": "date",
    "total": AMOUNT,
    "tax": AMOUNT,
    "paid": AMOUNT,  # This and `open_amount` are the accounting package's word, where it gives one.
    "open_amount": AMOUNT,
    "currency": "varchar",
    "status": "varchar",  # owed, draft or voided.
}
INVOICE_LINES = {
    "number": "varchar",
    "is_credit_note": "boolean",
    "description": "varchar",
    "placement": "varchar",
    "amount": AMOUNT,
    "tax": AMOUNT,
}
UNSTATED = {"number": "varchar", "is_credit_note": "boolean", "lacks": "varchar"}
"""An invoice, and a column that none of its exports has: `tax`, or `service_start` for its days of service."""

SERVICES = {"number": "varchar", "is_credit_note": "boolean", "first_day": "date", "last_day": "date", "weight": AMOUNT}
"""The days over which a part of an invoice is earned. Both count. Its `weight` is its size beside the other parts."""

STRIPE_INVOICES = {
    "id": "varchar",
    "number": "varchar",
    "customer_id": "varchar",
    "customer": "varchar",
    "country": "varchar",
    "status": "varchar",  # open, uncollectible, paid or void.
    "stage": "integer",  # How far on that is. It never falls.
    "currency": "varchar",
    "total": AMOUNT,
    "tax": AMOUNT,
    "amount_due": AMOUNT,  # After the customer's balance and any credit note. A payment leaves it as it is.
    "amount_paid": AMOUNT,
    "starting_balance": AMOUNT,  # The customer's. A credit is negative.
    "ending_balance": AMOUNT,
    "charge": "varchar",
    # ISO text, as an entry's date is. The service runs up to its end's day, and not through it.
    **dict.fromkeys(["issued_at", "due_at", "paid_at", "voided_at", "uncollectible_at"], "varchar"),
    **dict.fromkeys(["service_starts_at", "service_ends_at"], "varchar"),
}
"""Invoices that Stripe raised, which the accounting package does not have."""

ADVANCES = {"customer": "varchar", "day": "date", "total": AMOUNT, "open_amount": AMOUNT, "currency": "varchar"}
"""The accounting package's overpayments and prepayments, without their sign."""

INVOICE_HISTORY = {"number": "varchar", "is_credit_note": "boolean", "fact": "varchar", "day": "date", "amount": AMOUNT}
"""One thing that is known of an invoice besides its latest version. `fact` is a field of `documents.History`."""

LEFT_ROWS = {"reason": "varchar", "amount": AMOUNT, "currency": "varchar"}
"""An input row that is no entry and no document."""

COVERED_SPANS = {"starts": "timestamptz", "ends": "timestamptz", "goes_by_sale": "boolean", "shop": "varchar"}
"""The time for which a processor's file holds all of its money."""
