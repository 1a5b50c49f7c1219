"""Make the folder `firm` beside this script. Run it only with the code of commit 637eea2: see README.md.

A recruitment firm that also sells courses by card. Far more goes wrong than would in a real one, so that its decisions
name many kinds of exception.
"""

import shutil
import subprocess
import sys
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import probes
from firm_months import FIRM, MARCH, add_march, outcome, put_away, rows_of
from make import as_json, write

import tieout
from tieout.sandbox.tenant import Tenant

COMMIT = "637eea2"
SETTINGS = """\
timezone = "Europe/London"

[company]
name = "Meridian Talent Group"
currency = "GBP"

[book]
tax_rate = 0.20
"""
ACCOUNTS = {"A": "Alder Ltd", "B": "Birch Ltd", "C": "Cedar Ltd", "D": "Dogwood Ltd"}
FEES = [("A", 1000), ("A", 2000), ("B", 3000), ("B", 1500), ("C", 2500), ("C", 4000), ("D", 5000), ("A", 1750)]
FEES += [("B", 2250), ("C", 3250), ("D", 1250)]

# id, day, gross, fee, category, charge, customer, payout, and the net where it is not the gross less the fee
STRIPE = {
    "01": """\
txn_101 01-05 100.00 2.00 charge ch_101 cus_ann po_11
txn_102 01-06 250.00 5.00 charge ch_102 cus_bob po_11
txn_103 01-08 -343.00 0.00 payout po_11 - -
txn_104 01-09 80.00 1.60 charge ch_104 cus_ann2 po_12
txn_105 01-12 -78.40 0.00 payout po_12 - -
txn_106 01-14 60.00 1.20 charge ch_106 cus_cat po_13
txn_107 01-15 -58.80 0.00 payout po_13 - -
txn_108 01-20 -7.00 0.00 something_new - - -
txn_109 01-21 40.00 0.80 charge ch_109 cus_dan -
txn_110 01-22 30.00 0.60 charge ch_110 cus_eve -
txn_111 01-30 500.00 10.00 charge ch_111 cus_fay po_21
""",
    "02": """\
txn_201 02-03 120.00 2.40 charge ch_201 cus_bob po_21
txn_202 02-04 -50.00 0.00 refund ch_102 cus_bob po_21
txn_203 02-05 -557.60 0.00 payout po_21 - -
txn_204 02-10 300.00 6.00 charge ch_204 cus_gus po_22
txn_205 02-11 20.00 0.40 charge ch_205 cus_hal po_22
txn_206 02-12 -25.00 0.00 refund ch_205 cus_hal po_22
txn_207 02-27 -288.60 0.00 payout po_22 - -
""",
    "03": """\
txn_301 03-02 400.00 8.00 charge ch_301 cus_ann2 po_31
txn_302 03-03 -60.00 15.00 dispute ch_106 cus_cat po_31
txn_303 03-04 -317.00 0.00 payout po_31 - -
txn_304 03-06 90.00 1.80 charge ch_304 cus_ann po_32
txn_305 03-09 -85.00 0.00 payout po_32 - -
txn_306 03-10 70.00 1.40 charge ch_306 cus_ida po_33
txn_307 03-11 -68.60 0.00 payout po_33 - -
txn_308 03-16 35.00 0.70 charge ch_308 cus_jon -
txn_309 03-17 -45.00 0.00 refund ch_308 cus_jon -
txn_310 03-18 -9.00 0.00 something_new - - -
txn_311 03-19 55.00 1.10 charge ch_311 cus_kim - 53.00
txn_312 03-20 -12.00 0.00 fee - - -
txn_313 03-30 210.00 4.20 charge ch_313 cus_lou po_34
txn_314 03-31 -205.80 0.00 payout po_34 - -
""",
}
LATE = "txn_112 01-23 65.00 1.30 charge ch_112 cus_max -\n"
VANISHING = "txn_109", "txn_110"

# day, type, gross, fee, id, reference
PAYPAL = {
    "01": [
        ("01-13", "Express Checkout Payment", "119.00", "-3.00", "PP101", ""),
        ("01-19", "General Withdrawal", "-100.00", "0.00", "PP102", ""),
    ],
    "02": [
        ("02-13", "Express Checkout Payment", "59.00", "-1.50", "PP201", ""),
        ("02-17", "Payment Refund", "-19.00", "0.50", "PP202", "PP101"),
    ],
    "03": [
        ("03-13", "Express Checkout Payment", "238.00", "-6.00", "PP301", ""),
        ("03-23", "General Withdrawal", "-250.00", "0.00", "PP302", ""),
    ],
}
BANK = {
    "01": """\
01-01|RENT|-900.00
01-12|STRIPE PAYOUT|343.00
01-14|STRIPE PAYOUT|76.40
01-19|ALDER LTD INV-1001|1200.00
01-21|PAYPAL TRANSFER|100.00
01-22|J SMITH|1800.00
01-26|HMRC VAT REPAY|640.00
01-27|K JONES|75.00
01-31|GROSS INTEREST|12.34
""",
    "02": """\
02-01|RENT|-900.00
02-09|STRIPE PAYOUT|557.60
02-13|BIRCH LTD INV-1003|3585.00
02-16|EVERGREEN HOLDINGS|2400.00
02-28|GROSS INTEREST|11.20
""",
    "03": """\
03-01|RENT|-900.00
03-03|STRIPE PAYOUT|288.60
03-06|STRIPE PAYOUT|317.00
03-10|STRIPE PAYOUT|85.00
03-12|ALDER LTD INV-1002|2040.00
03-13|P PATEL|1000.00
03-17|L BROWN|333.00
03-18|ALDER LTD INV-1002 REVERSAL|-2040.00
03-24|M GREEN|44.00
03-25|PAYPAL TRANSFER|250.00
03-26|STRIPE PAYOUT|19.99
03-31|GROSS INTEREST|10.05
""",
}
SHOP = {
    "01": [("#1001", "stripe", "01-05", "100.00"), ("#1002", "stripe", "01-06", "240.00")],
    "02": [],
    "03": [("#1003", "stripe", "03-02", "390.00"), ("#1004", "Klarna", "03-05", "48.00")],
}
STATED = {"01": {"2025-12-31": "0.00", "2026-01-31": "551.60"}, "02": {}, "03": {"2026-03-31": "600.00"}}

# number, customer, reference, day, description, amount before tax, and what each month's export shows as paid
INVOICES = [
    ("INV-1001", "Alder Ltd", "plc_1", "01-05", "Placement", 1000, {"01": 1200, "02": 1200, "03": 1200}),
    ("INV-1002", "Alder Ltd", "plc_2", "01-06", "Placement", 1900, {}),
    ("INV-1003", "Birch Ltd", "plc_3", "01-07", "Placement", 3000, {"02": 3585, "03": 3585}),
    ("INV-1004", "Birch Ltd", "", "01-08", "Fee", 1500, {"01": 1800, "02": 1800, "03": 1800}),
    ("INV-1005", "Cedar Ltd", "plc_5", "01-09", "Placement", 2500, {"01": 500, "02": 500, "03": 500}),
    ("INV-1006", "Dogwood Ltd", "", "02-02", "Salary survey", 2000, {"02": 2400, "03": 2400}),
    ("CN-1007", "Alder Ltd", "INV-1002", "02-10", "Goodwill", -200, {}),
    ("INV-1008", "Cedar Ltd", "plc_6", "02-11", "Placement", 4000, {}),
    ("INV-1009", "Cedar Ltd", "plc_7", "03-02", "Placement", 5000, {}),
    ("INV-1010", "Dogwood Ltd", "", "03-03", "Advertising", 100, {}),
]


def table(header, rows):
    return "".join(f"{line}\n" for line in [header, *(",".join(map(str, row)) for row in rows)])


def stripe(text):
    rows = []
    for line in text.splitlines():
        id_, day, gross, fee, category, source, customer, payout, *net = (cell.rstrip("-") for cell in line.split())
        net = net[0] if net else Decimal(gross) - Decimal(fee)
        charge, times = "" if category == "payout" else source, [f"2026-{day} 12:00:00", f"2026-{day} 23:00:00"]
        rows.append([id_, *times, "gbp", gross, fee, net, category, "", charge, source, customer, payout])
    return table(
        "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,description,"
        "charge_id,source_id,customer_id,automatic_payout_id",
        rows,
    )


def paypal(month):
    rows, balance = [], 0
    for day, type_, gross, fee, id_, reference in (row for rows in PAYPAL.values() for row in rows):
        balance += (net := Decimal(gross) + Decimal(fee))
        when, impact = [f"{day[3:]}/{day[:2]}/2026", "12:00:00", "GMT"], "Credit" if net > 0 else "Debit"
        if day.startswith(month):
            figures = ["GBP", gross, fee, net, "buyer@example.com"]
            rows.append([*when, "A Buyer", type_, "Completed", *figures, id_, reference, balance, impact])
    return table(
        "Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,From Email Address,Transaction ID,"
        "Reference Txn ID,Balance,Balance Impact",
        rows,
    )


def bank(month):
    rows, balance = [], 5000
    for day, text, amount in (line.split("|") for line in "".join(BANK.values()).splitlines()):
        balance += Decimal(amount)
        if day.startswith(month):
            rows.append([f"2026-{day}", text, amount, balance])
    return table("Date,Description,Amount,Balance", rows)


def invoices(month):
    rows = []
    for number, customer, reference, day, description, amount, paid in INVOICES:
        tax, paid, kind = amount // 5, paid.get(month, 0), "Sales credit note" if amount < 0 else "Sales invoice"
        dates = [f"2026-{day}", f"2026-{int(day[:2]) + 1:02}{day[2:]}"]
        if day[:2] <= month:
            head = [customer, number, reference, *dates, amount + tax, tax, paid, amount + tax - paid]
            rows.append([*head, description, amount, tax, "GBP", kind, "Awaiting Payment"])
    return table(
        "ContactName,InvoiceNumber,Reference,InvoiceDate,DueDate,Total,TaxTotal,InvoiceAmountPaid,InvoiceAmountDue,"
        "Description,LineAmount,TaxAmount,Currency,Type,Status",
        rows,
    )


def downloads(month):
    files = {
        f"2026-{month}/stripe.csv": stripe(STRIPE[month]),
        f"2026-{month}/paypal.csv": paypal(month),
        f"2026-{month}/bank.csv": bank(month),
        "invoices.csv": invoices(month),
    }
    if SHOP[month]:
        rows = [
            [name, "sale", by, f"2026-{day} 12:00:00 +0000", "success", sum_, "GBP"]
            for name, by, day, sum_ in SHOP[month]
        ]
        files[f"2026-{month}/shop.csv"] = table("Name,Kind,Gateway,Created At,Status,Amount,Currency", rows)
    if STATED[month]:
        rows = [["stripe", day, "GBP", balance] for day, balance in STATED[month].items()]
        rows.append(["adyen" if month == "01" else "square", rows[-1][1], "GBP", "10.00"])  # It has no download.
        files[f"2026-{month}/balances.csv"] = table("account,date,currency,balance", rows)
    return {f"sources/{name}": text for name, text in files.items()}


def decide(*decisions):
    """Each is a key, a decision and what it goes to."""
    path = Path("books/decisions.csv")
    earlier = path.read_text() if path.exists() else "key,decision,to,by,reason\n"
    write("books", {path.name: earlier + "".join(f"{row},A. Weber,Looked into\n" for row in decisions)})


def open_exceptions(period):
    rows = rows_of(tieout.close("books", period=period).output_dir / "exceptions.csv")
    return [row for row in rows if row["status"] == "open"]


def key_of(rows, kind, amount):
    (key,) = (row["key"] for row in rows if row["kind"] == kind and abs(Decimal(row["amount"])) == Decimal(amount))
    return key


def accept_and_sign(period):
    decide(*(f"{row['key']},accept," for row in open_exceptions(period)))
    result = tieout.close("books", period=period, sign="A. Weber")
    assert result.close_dir, result.reasons_not_signed
    assert result.warnings == []
    return result


def make_book():
    tenant = Tenant([], [], now=datetime(2026, 1, 1, tzinfo=UTC))
    for id_, name in ACCOUNTS.items():
        account = {"id": id_, "name": name, "industry": "retail", "status": "active", "is_deleted": False}
        tenant.add(tenant.accounts, account)
    for number, (account, fee) in enumerate(FEES, 1):
        placement = {"id": f"plc_{number}", "client_id": account, "candidate_name": f"Candidate {chr(64 + number)}"}
        placement |= {"role_title": "Buyer", "stage": "placed", "fee_amount": fee, "is_deleted": False}
        tenant.add(tenant.placements, placement)
    probes.extract(tenant, "output", 2, config=Path("books/tieout.toml"))
    kept = {"placements": tenant.placements, "accounts": tenant.accounts, "unlisted": sorted(tenant.unlisted)}
    write(".", {"tenant.json": as_json(kept | {"now": tenant.now.isoformat()})})
    write("books", {"sources/book_extract.json": Path("output/book_extract.json").read_text()})


def make_january():
    write("books", downloads("01"))
    rows = open_exceptions("2026-01")
    decide(
        f"{key_of(rows, 'payout_missing', '78.40')},pair,{key_of(rows, 'line_without_payout', '76.40')}",
        f"{key_of(rows, 'receipt_unallocated', 1800)},allocate,INV-1004",
        f"{key_of(rows, 'receipt_unallocated', 640)},not a receipt,",
        "GROSS INTEREST,not a receipt,",
        "cus_ann2,same customer,cus_ann",
        "INV-1004,link,plc_4",
    )
    return accept_and_sign("2026-01")


def make_february():
    """January's Stripe export is downloaded again, with one row more and two rows fewer."""
    lines = [line for line in STRIPE["01"].splitlines(keepends=True) if not line.startswith(VANISHING)]
    write("books", downloads("02") | {"sources/2026-01/stripe.csv": stripe("".join(lines) + LATE)})
    decide(
        f"{key_of(open_exceptions('2026-02'), 'signed_row_vanished', '39.20')},take back,",
        "EVERGREEN HOLDINGS,same customer,Dogwood Ltd",
        "INV-1003,write off,",
        "INV-1006,link,none",
    )
    return accept_and_sign("2026-02")


def make_drafts():
    """Numbers from a series that the settings then stop naming, so that only the stored ones can give them again."""
    write("books", {"tieout.toml": SETTINGS + '\n[bill]\nnext_number = "INV-2001"\n'})
    options = {"format": "xero", "date": "2026-03-02", "max_age": timedelta.max}
    result = tieout.bill("books", book="output/book_extract.json", **options)
    write("books", {"tieout.toml": SETTINGS})
    return {row["Reference"]: row["*InvoiceNumber"] for row in rows_of(result.files[0])}


def make_march():
    """Decide all but one receipt and one payout. Only the downloads and the decisions are kept."""
    write("march", downloads("03"))
    add_march()
    rows = open_exceptions(MARCH)
    decide(
        f"{key_of(rows, 'receipt_unallocated', 1000)},allocate,INV-1005=1000.00",
        "INV-1010,link,none",
        "INV-1010,write off,",
    )
    left_open = key_of(rows, "receipt_unallocated", 44), key_of(rows, "payout_missing", "68.60")
    decide(*(f"{row['key']},accept," for row in open_exceptions(MARCH) if row["key"] not in left_open))
    shutil.copy("books/decisions.csv", "march")
    with_all = outcome(tieout.close("books", period=MARCH))
    put_away()
    return {MARCH: with_all, f"{MARCH} alone": outcome(tieout.close("books", period=MARCH))}


def make():
    write("books", {"tieout.toml": SETTINGS})
    make_book()
    expected = {"2026-01": outcome(make_january()), "2026-02": outcome(make_february()), "numbers": make_drafts()}
    shutil.rmtree("books/out")
    shutil.copytree(".", FIRM)
    expected |= make_march()
    shutil.copytree("march", FIRM / "march")
    write(FIRM, {"expected.json": as_json(expected)})


if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", COMMIT, "--", "."], cwd=tieout.__path__[0], check=False).returncode:
        sys.exit(f"{tieout.__path__[0]} is not the code of {COMMIT}. See README.md beside this script.")
    shutil.rmtree(FIRM, ignore_errors=True)
    with TemporaryDirectory() as scratch, chdir(scratch):
        make()
