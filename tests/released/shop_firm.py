"""A shop whose January a release signed, with the tax of PayPal's order and a gift card left in its sales."""

from pathlib import Path

SHOP = Path(__file__).parent / "shop"

_TRANSACTIONS = "Name,Kind,Gateway,Created At,Status,Amount,Currency\n"
_PAYPAL = "Date,Type,Currency,Gross,Fee,Transaction ID,Reference Txn ID,Sales Tax\n"
JANUARY = {
    "orders.csv": """\
Name,Email,Financial Status,Currency,Total,Taxes,Billing Country,Lineitem quantity,Lineitem name,Lineitem price
#1,a@example.com,paid,EUR,120.00,20.00,AT,1,Lamp,120.00
#2,b@example.com,paid,EUR,60.00,10.00,AT,1,Shade,60.00
#3,c@example.com,paid,EUR,50.00,0.00,AT,1,Gift card,50.00
#4,d@example.com,paid,EUR,24.00,4.00,AT,1,Bulb,24.00
""",
    "transactions.csv": f"""{_TRANSACTIONS}\
#1,sale,paypal,2025-01-05,success,120.00,EUR
#2,sale,cash,2025-01-05,success,60.00,EUR
#3,sale,cash,2025-01-05,success,50.00,EUR
#4,sale,gift_card,2025-01-06,success,24.00,EUR
""",
    "paypal.csv": f"""{_PAYPAL}\
2025-01-05,Website Payment,EUR,120.00,0.00,P1,,0.00
2025-01-07,Website Payment,EUR,55.00,0.00,P2,,5.00
""",
}
FEBRUARY = {
    "later-transactions.csv": f"{_TRANSACTIONS}#2,refund,cash,2025-02-05,success,30.00,EUR\n",
    "later-paypal.csv": f"{_PAYPAL}2025-02-07,Payment Refund,EUR,-11.00,0.00,R2,P2,0.00\n",
}
MARCH = {"last-paypal.csv": f"{_PAYPAL}2025-03-07,Chargeback,EUR,-120.00,0.00,C1,P1,0.00\n"}


def firm(downloads):
    """The workspace `books`, with these downloads and no others."""
    sources = Path("books/sources")
    sources.mkdir(parents=True, exist_ok=True)
    Path("books/tieout.toml").write_text('[company]\ncurrency = "EUR"\n', encoding="utf-8")
    for path in sources.iterdir():
        path.unlink()
    for name, text in downloads.items():
        (sources / name).write_text(text, encoding="utf-8")
    return sources.parent
