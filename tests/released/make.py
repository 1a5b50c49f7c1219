"""Make the files beside this script. Run it only with the code of the released commit, fb277a0: see README.md.

Files made by later code would prove nothing about what users already hold.
"""

import json
import math
import shutil
import subprocess
import sys
from contextlib import chdir
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import probes
import xlsxwriter
from probes import IMPORTS, PERIOD, RELEASED

import tieout
from tieout.sandbox.tenant import make_tenant

COMMIT = "fb277a0"
FOLDERS = "book", "closes", "imports", "settings", "surface"

# Every paid order has a captured payment, and what is left out is under 1% of each table's money.
CLOSE = {
    "tieout.toml": """\
timezone = "Europe/London"

[segments]
platinum = 20000
gold = 1000
""",
    "in/customers.csv": """\
customer_id,canonical_customer_id,name,region
C1,C1,Alder Works,West
C2,C2,Birch & Söhne,East
C3,C3,"Cedar, Ltd",East
C4,C4,Dogwood KK,Asia
C5,C5,Elm Studio,West
C6,C6,Fir Supplies,
C1-OLD,C1,Alder (old),West
C1-OLDER,C1-OLD,Alder (older),West
C2,C2,Birch & Söhne,East
""",
    "in/orders.csv": """\
order_id,customer_id,order_status,order_amount,currency,placement_id
O1,C1,paid,24000.00,USD,plc_00001
O2,C1-OLDER,paid,9000.50,EUR,plc_00002
O3,C2,paid,12500.00,EUR,
O4,C3,paid,4000.00,GBP,
O5,C4,paid,450000,JPY,
O6,C5,paid,120.00,USD,
O7,C3,cancelled,15.00,USD,
O8,C2,paid,40.00,USD,
O9,C1,paid,75.00,USD,
O10,C3,paid,30.00,USD,
O11,C404,paid,9.00,USD,
O3,C2,paid,12500.00,EUR,
""",
    "in/payments.csv": """\
payment_id,order_id,amount,currency,status,date
P1,O1,24000.00,USD,captured,2024-11-01
P2,O2,9000.50,EUR,captured,2024-11-03
P3,O3,12500.00,EUR,failed,2024-11-05
P4,O3,12500.00,EUR,captured,2024-11-06T23:30:00-05:00
P5,O4,3990.00,GBP,captured,2024-11-12
P6,O5,450000,JPY,captured,2024-11-15
P7,O6,120.00,USD,captured,2024-10-29
P8,O7,15.00,USD,captured,2024-11-18
P9,O8,20.00,USD,captured,2024-11-19
P10,O8,20.00,USD,captured,2024-11-26
P11,O404,12.00,EUR,captured,2024-11-21
P12,O9,75.00,USD,captured,2024-12-02
P13,O10,30.00,USD,captured,2024-11-29
P14,O11,9.00,USD,captured,2024-11-29
""",
    "in/refunds.csv": """\
refund_id,order_id,refund_amount,currency,status,date,is_reversal
R1,O1,3000.00,USD,completed,2024-11-08,false
R2,O2,1000.25,EUR,completed,2024-11-10,false
R3,O6,50.00,USD,completed,2024-11-04,false
R4,O405,5.00,USD,completed,2024-11-11,false
R5,O1,200.00,USD,completed,2024-11-14,true
R6,O4,8.00,GBP,pending,2024-11-22,false
R7,O3,10.00,EUR,completed,2024-12-03,false
R8,O10,35.00,USD,completed,2024-11-30,false
R9,O7,4.00,USD,completed,2024-11-20,false
""",
    "in/chargebacks.csv": """\
chargeback_id,order_id,amount,currency,status,date,is_reversal
CB1,O3,2500.00,EUR,won_by_customer,2024-11-25,false
CB2,O4,6.00,GBP,won_by_merchant,2024-11-26,false
CB3,O406,3.00,USD,won_by_customer,2024-11-27,false
CB4,O1,7.00,USD,won_by_customer,2024-12-02,false
""",
}
EXPLAINED = {
    f"closes/{PERIOD}": ["C1", "C1-OLDER", "C5", "C404", "O3", "O6", "O404", "P4", "P7", "P10", "R3", "R5", "CB1"],
    "book": ["plc_00001", "plc_00003", "plc_00047", "client_0001", "client_0006"],
}

STRIPE = """\
id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Amount,Converted Amount Refunded,\
Converted Currency,Refunded date (UTC),Status,Customer ID,Customer Email,Card Issue Country,Disputed Amount,\
Dispute Date (UTC),Dispute Status
ch_1,2024-10-03 09:15:00,750.00,195.00,usd,true,750.00,195.00,usd,2024-11-02 10:00:00,Paid,cus_A,a@example.com,US,,,
ch_2,2024-10-04 09:15:30,25.00,0.00,usd,true,25.00,0.00,usd,,Paid,,B@Example.com,US,,,
ch_3,2024-10-04 09:15:30,25.00,0.00,usd,true,25.00,0.00,usd,,Paid,,b@example.com,US,,,
ch_4,2024-10-05 11:00:00,5000,0,jpy,true,33.61,0.00,usd,,Paid,cus_C,c@example.com,JP,,,
ch_5,2024-10-06 12:00:00,20.00,0.00,usd,false,20.00,0.00,usd,,Failed,cus_C,c@example.com,JP,,,
ch_6,2024-10-07 13:00:00,40.00,40.00,usd,true,40.00,40.00,usd,2024-10-08 08:00:00,Refunded,,,GB,,,
ch_7,2024-10-09 14:00:00,60.00,0.00,usd,true,60.00,0.00,usd,,Paid,cus_D,d@example.com,DE,60.00,2024-10-20 00:00:00,lost
ch_8,2024-10-10 15:00:00,80.00,0.00,usd,true,80.00,0.00,usd,,Paid,cus_D,d@example.com,DE,80.00,2024-10-21 00:00:00,won
"""
EXPORTS = {
    "stripe_payments.csv": STRIPE.replace("\n", "\r\n"),
    "stripe_payments_without_ids.csv": "".join(line.partition(",")[2] for line in STRIPE.splitlines(keepends=True)),
    "shopify_orders.csv": """\
Name,Email,Financial Status,Currency,Total,Billing Name,Billing Country,Cancelled at
#1001,a@example.com,partially_refunded,USD,50.00,Customer A,US,
#1001,a@example.com,,,,,,
#1002,,paid,USD,49.99,,,
""",
    "shopify_transactions.csv": """\
Name,Kind,Created At,Status,Amount,Currency
#1001,sale,2024-10-01 12:00:00 -0400,success,50.00,USD
#1001,refund,2024-10-05 12:00:00 -0400,success,15.00,USD
#1002,authorization,2024-10-02 10:00:00 -0400,success,49.99,USD
#1002,capture,2024-10-02 22:00:00 -0400,success,49.99,USD
""",
}

# For each table: its sheet, that sheet's rows, and its own settings.
SHEETS = {
    "customers": (
        "Clients",
        ["Ref|canonical_customer_id|name", "C1|C1|Alder", "C2|C2|Birch"],
        'columns = { customer_id = "Ref" }\ndefaults = { region = "North" }\nstatuses = {}\nminor_units = false',
    ),
    "orders": (
        "Sales",
        ["Ref|customer_id|order_status|order_amount", "O1|C1|closed|1.000", "O2|C2|closed|200"],
        'columns = { order_id = "Ref" }\ndefaults = { currency = "EUR" }\nstatuses = { paid = ["closed"] }\n'
        "minor_units = false",
    ),
    "payments": (
        "Cash",
        [
            "Ref|order_id|amount|status|date",
            "P1|O1|50000|settled|01/11/2024",
            "P2|O1|50000|settled|02/11/2024",
            "P3|O2|20000|settled|03/11/2024",
        ],
        'columns = { payment_id = "Ref" }\ndefaults = { currency = "EUR" }\nstatuses = { captured = ["settled"] }\n'
        'minor_units = true\nduplicates = "payment_id"',
    ),
    "refunds": (
        "Credits",
        ["Ref|order_id|refund_amount|status|date", "R1|O1|10,50|sent|04/11/2024"],
        'columns = { refund_id = "Ref" }\ndefaults = { currency = "EUR" }\nstatuses = { completed = ["sent"] }\n'
        "minor_units = false",
    ),
    "chargebacks": (
        "Disputes",
        ["Ref|order_id|amount|status|date", "CB1|O2|20,00|taken|11/12/2024"],
        'columns = { chargeback_id = "Ref" }\ndefaults = { currency = "EUR" }\n'
        'statuses = { won_by_customer = ["taken"] }\nminor_units = false',
    ),
    "fx_rates": (
        "Rates",
        ["Code|rate", "EUR|0,92"],
        'columns = { currency = "Code" }\ndefaults = { date = "01/11/2024" }\nstatuses = {}\nminor_units = false\n'
        "per_usd = true\nmax_age_days = 45",
    ),
}
OTHER_SETTINGS = """
[segments]
platinum = 1000
gold = 150.50

[import]
decimal = "."
date_order = "ymd"

[book]
trading_statuses = ["active", "suspended"]
keep_days = 30
currency = "EUR"
tax_rate = 0.20
"""


def write(folder, files):
    for name, text in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def as_json(value):
    return msgspec.json.format(msgspec.json.Encoder(decimal_format="number").encode(value), indent=1).decode() + "\n"


def rates():
    """On weekdays only, moving by a fraction of a percent."""
    days = [date(2024, 10, 28) + timedelta(n) for n in range(38)]
    rows = [
        f"{day},{currency},{rate * (1 + math.sin(n / 3) / 200):.6f}\n"
        for n, day in enumerate(days)
        if day.weekday() < 5
        for currency, rate in (("EUR", 1.0712), ("GBP", 1.2834), ("JPY", 0.006523))
    ]
    return "".join(["date,currency,usd_rate\n", *rows])


def make_close():
    write("draft", CLOSE | {"in/fx_rates.csv": rates()})
    shutil.copytree(tieout.reconcile("draft", period=PERIOD, keep=PERIOD).close_dir, RELEASED / "closes" / PERIOD)


def make_imports():
    write("imports/exports", EXPORTS)
    for name, files in IMPORTS.items():
        tieout.import_exports([Path("imports/exports", file) for file in files], f"imports/{name}")
    shutil.copytree("imports", RELEASED / "imports")


def make_book():
    tenant = make_tenant(50)
    Path("book").mkdir()
    with chdir("book"):
        probes.extract(tenant, "output", 2)
        tenant.update(tenant.placements[1], candidate_name="Zoë Quinn")
        tenant.update(tenant.accounts[3], status="inactive")
        probes.extract(tenant, "output", 3, incremental=True)
    kept = {"placements": tenant.placements, "accounts": tenant.accounts, "unlisted": sorted(tenant.unlisted)}
    write("book", {"tenant.json": as_json(kept | {"now": tenant.now.isoformat()})})
    shutil.copytree("book", RELEASED / "book")


def make_settings():
    tieout.init("settings/init")
    text = 'timezone = "Europe/Berlin"\n'
    Path("settings/every/in").mkdir(parents=True)
    with xlsxwriter.Workbook("settings/every/in/books.xlsx") as workbook:
        for table, (name, rows, own) in SHEETS.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row.split("|"))
            text += f'\n[{table}]\nfile = "books*.xlsx"\nsheet = "{name}"\n{own}\n'
            text += 'decimal = ","\ndate_order = "dmy"\nabsent = false\n'
    write("settings/every", {"tieout.toml": text + OTHER_SETTINGS})
    tieout.reconcile("settings/every", output_dir="every")
    Path("settings/every/expected").mkdir()
    for name in "customer_metrics.csv", "region_summary.json", "reconciliation_audit.json":
        shutil.copy(Path("every", name), "settings/every/expected")
    settings = json.loads(Path("every/reconciliation_manifest.json").read_bytes())["settings"]
    write("settings/every/expected", {"settings.json": as_json(settings)})
    shutil.copytree("settings", RELEASED / "settings")


def make_surface():
    names = [line.split()[0] for line in probes.command("--help").stdout.partition("Commands:\n")[2].splitlines()]
    commands = {f"tieout {name}".strip(): probes.usage(*name.split()) for name in ["", *names]}
    commands["placemint_book_extract extract"] = probes.usage("extract", module="placemint_book_extract")
    explained = {
        folder: {id: json.loads(probes.command("explain", id, RELEASED / folder, "--json").stdout) for id in ids}
        for folder, ids in EXPLAINED.items()
    }
    for answers in explained.values():
        for (answer,) in answers.values():
            del answer["summary"]  # A sentence for people, which may be reworded.
    files = {
        "names.json": sorted(tieout.__all__),
        "functions.json": probes.functions(),
        "commands.json": commands,
        "exit_codes.json": probes.exit_codes(),
        "results.json": probes.results(),
        "explained.json": explained,
    }
    write(RELEASED / "surface", {name: as_json(value) for name, value in files.items()})


if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", COMMIT, "--", "."], cwd=tieout.__path__[0], check=False).returncode:
        sys.exit(f"{tieout.__path__[0]} is not the code of {COMMIT}. See README.md beside this script.")
    for folder in FOLDERS:
        shutil.rmtree(RELEASED / folder, ignore_errors=True)
    with TemporaryDirectory() as scratch, chdir(scratch):
        for make in make_close, make_imports, make_book, make_settings, make_surface:
            make()
