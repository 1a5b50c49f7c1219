"""A made-up Shopify shop's exports, and PayPal's beside them. Times are in 2025, written like 01-05 10:00."""

from support import csv_rows

_ORDERS = (
    "Name,Email,Financial Status,Paid at,Currency,Total,Taxes,Created at,Billing Country,Payment Reference,"
    "Tax 1 Name,Tax 1 Value,Tax 2 Name,Tax 2 Value,Lineitem quantity,Lineitem name,Lineitem price,Lineitem discount"
)
TRANSACTIONS = "Name,Kind,Gateway,Created At,Status,Amount,Currency"
PAYMENTS = "Transaction Date,Type,Order,Payout Date,Amount,Fee,Net,Currency"
PAYPAL = "Date,Time,TimeZone,Type,Currency,Gross,Fee,Transaction ID,Reference Txn ID,Invoice Number,Sales Tax"


def _moment(at):
    return f"2025-{at if ' ' in at else f'{at} 10:00'}:00 +0000"


def order(name, total, tax, country="DE", *, at="01-05", taxes=(), lines=(), reference="", currency="EUR"):
    """Each of `taxes` is a name and a value. Each line is its quantity, name, price and discount, with commas."""
    named = [*(f"{label},{value}" for label, value in taxes), ",", ","][:2]
    first, *further = lines or [f"1,Lamp,{total},0"]
    head = f"{name},{name[1:]}@example.com,paid,{_moment(at)},{currency},{total},{tax},{_moment(at)},{country}"
    return [f"{head},{reference},{','.join(named)},{first}", *(f"{name}{',' * 14}{line}" for line in further)]


def orders(*rows_of_orders):
    return [_ORDERS, *(row for rows in rows_of_orders for row in rows)]


def paid(name, gateway, amount, at="01-05", currency="EUR"):
    """A row of the transactions. A negative amount is a refund."""
    kind = "refund" if str(amount).startswith("-") else "sale"
    return f"{name},{kind},{gateway},{_moment(at)},success,{str(amount).lstrip('-')},{currency}"


def at_shopify(type_, name, amount, at="01-05"):
    return f"{_moment(at)},{type_},{name},,{amount},0.00,{amount},EUR"


def at_paypal(id_, amount, at="01-05", *, type_="Express Checkout Payment", of="", invoice="", tax="0.00"):
    day, time, _ = _moment(at).split()
    return f"{day},{time},GMT,{type_},EUR,{amount},0.00,{id_},{of},{invoice},{tax}"


def tax_return(result, country=None):
    """The lines of tax.csv, or those of one country without its name."""
    rows = csv_rows(result.output_dir / "tax.csv")
    if country is None:
        return [",".join(row.values()) for row in rows]
    return [f"{row['rate']},{row['net']},{row['tax']}" for row in rows if row["country"] == country]
