"""The downloads of a made-up firm that keeps pounds and takes dollars."""

from pathlib import Path

DOLLARS = Path(__file__).parent / "dollars"
RATES = {"2024-12-01": "0.82", "2025-01-01": "0.80", "2025-01-18": "0.78", "2025-01-31": "0.75"}
RATES |= {"2025-02-01": "0.74", "2025-02-28": "0.70"}
JANUARY = [("01-03", 1000, "charge", "ch_1"), ("01-17", -300, "payout", "po_1"), ("01-30", -200, "payout", "po_2")]
FEBRUARY = [("02-18", -600, "payout", "po_3")]
BANK = [
    "2024-12-20,RENT,-100.00,USD,900.00",
    "2025-01-19,STRIPE,300.00,USD,1200.00",
    "2025-02-02,STRIPE,200.00,USD,1400.00",
    "2025-02-19,STRIPE,600.00,USD,2000.00",
    "2025-03-12,RENT,-100.00,USD,1900.00",
]
STATED = {"2024-12-31": 100, "2025-01-31": 600, "2025-02-28": 0}


def firm(stripe=(*JANUARY, *FEBRUARY), bank=BANK, stated=STATED, rates=RATES, settings=""):
    """Write the workspace `books`."""
    files = {
        "tieout.toml": ['timezone = "UTC"', "[company]", 'currency = "GBP"', settings],
        "sources/stripe.csv": [
            "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id",
            *(f"txn_{id_},2025-{on} 10:00:00,usd,{net}.00,0.00,{net}.00,{kind},{id_}" for on, net, kind, id_ in stripe),
        ],
        "sources/bank.csv": ["Date,Description,Amount,Currency,Balance", *bank],
        "sources/stated.csv": ["account,date,currency,balance", *(f"stripe,{on},USD,{stated[on]}" for on in stated)],
        "sources/rates.csv": ["date,currency,gbp_rate", *(f"{on},USD,{rate}" for on, rate in rates.items())],
    }
    Path("books/sources").mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        Path("books", name).write_text("\n".join([*lines, ""]), encoding="utf-8")
    return Path("books")
