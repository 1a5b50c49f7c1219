"""The books: what each event posts, and that every output is a view of the same postings."""

import re
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from beancount import loader
from beancount.core import convert, data
from business import Row
from closes import (
    balances,
    bean_check,
    books,
    charge,
    day,
    debit_less_credit,
    decide,
    exceptions,
    payout,
    posted,
    sign,
    statement,
    without_zeros,
)
from msgspec import structs
from python_calamine import CalamineWorkbook
from released.firm_months import FIRM, MARCH, add_march
from support import case, csv_rows, read_json

import tieout
from tieout.model.roles import ROLES
from tieout.settings import Chart

pytestmark = pytest.mark.slow

INVOICES = "Invoice No,Client,Date,Due date,Amount,Tax,Open balance,Currency"
ALDER = "Alder Ltd"
# For each of beancount's accounts, its role in balances.csv and its account in a journal.
OF_BEANCOUNT = {
    "Accounts": (None, "{} clearing"),
    "Timing": ("clearing", "{} clearing"),
    "Gateways": ("clearing", "{} clearing"),
    "InTransit": ("in_transit", "Payouts in transit"),
    "ProcessorReserves": ("reserves", "Processor reserves"),
    "Receivables": ("receivables", "Takings to apply to invoices"),
    "UnappliedCash": ("unapplied", "Takings to apply to invoices"),
    "UnappliedTakings": ("unapplied", "Takings to apply to invoices"),
    "Sales": ("sales", "Sales"),
    "SalesTax": ("tax", "Sales tax"),
    "Refunds": ("refunds", "Refunds"),
    "Chargebacks": ("chargebacks", "Chargebacks"),
    "BadDebts": ("bad_debts", "Bad debts"),
    "PaymentFees": ("fees", "Payment fees"),
    "Purchases": ("purchases", "Suspense"),
    "ExchangeDifferences": ("exchange_differences", "Exchange differences"),
    "OtherBankLines": ("other", None),
    "Suspense": ("suspense", "Suspense"),
    "OpeningBalances": ("opening", None),
}


def beancount_postings(result):
    """Each posting's transaction, the second part of its account's name, and its value."""
    entries, _, _ = loader.load_file(result.output_dir / "journal.beancount")
    for entry in data.filter_txns(entries):
        for posting in entry.postings:
            yield entry, posting.account.split(":")[1], round(convert.get_weight(posting).number, 2)


@pytest.fixture(scope="module", params=["a shop", "an agency", "a firm with every decision"])
def closed(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("books") / "firm"
    if request.param == "a firm with every decision":
        add_march(shutil.copytree(FIRM, root))
        return tieout.close(root / "books", period=MARCH, journal="beancount", xlsx=True)
    name, period = {"a shop": ("shop", "2024-10"), "an agency": ("agency", None)}[request.param]
    return tieout.close(case(name, root), period=period, journal="beancount", xlsx=True)


def test_bean_check_complains_of_just_the_balances_that_differ(closed):
    complaints = bean_check(closed.output_dir / "journal.beancount")
    gaps = [row["amount"] for row in exceptions(closed, "balance_differs")]
    assert re.findall(r"\(([0-9.]+) too (?:little|much)\)", complaints) == gaps
    assert complaints.count("journal.beancount:") == len(gaps)


def test_the_journal_is_the_part_of_beancount_that_has_its_numbers(closed):
    in_journal, in_beancount = Counter(), Counter()
    for row in csv_rows(closed.output_dir / "journal.csv"):
        in_journal[row["journal"], row["account"]] += debit_less_credit(row)
    for entry, name, value in beancount_postings(closed):
        if number := entry.meta.get("journal"):
            in_beancount[number, OF_BEANCOUNT[name][1].format(number.rpartition("-")[2])] += value
    assert without_zeros(in_journal) == without_zeros(in_beancount)


def test_the_balances_move_as_beancounts_do(closed):
    moved, in_beancount = Counter(), Counter()
    for role, amount in balances(closed, "moved").items():
        moved["money" if role in ("bank", "clearing") else role] += amount
    for entry, name, value in beancount_postings(closed):
        if entry.narration != "Opening balance":
            in_beancount["money" if OF_BEANCOUNT[name][0] in (None, "clearing") else OF_BEANCOUNT[name][0]] += value
    assert without_zeros(moved) == without_zeros(in_beancount) != {}
    assert sum(moved.values()) == 0


def test_the_bridge_and_the_summary_are_sums_of_the_balances(closed):
    sheet = CalamineWorkbook.from_path(closed.output_dir / "close.xlsx").get_sheet_by_name("Bridge")
    steps = Counter({label: Decimal(f"{amount:.2f}") for label, amount, *_ in sheet.to_python()[1:]})
    moved = Counter(balances(closed, "moved"))
    assert steps["Cash collected"] == closed.revenue.net
    assert -steps["Fees"] == closed.revenue.fees
    assert steps["Net of the bank's lines"] == moved["bank"]
    assert closed.revenue.earned == -(moved["sales"] + moved["refunds"] + moved["chargebacks"])


def test_the_aged_debtors_add_up_to_their_account(closed):
    owed, in_books = Counter(), Counter()
    for row in csv_rows(closed.output_dir / "aged_debtors.csv"):
        owed[row["currency"]] += Decimal(row["owed"])
    accounts = [row for row in csv_rows(closed.output_dir / "balances.csv") if row["role"] == "receivables"]
    in_books.update({row["currency"]: Decimal(row["own_closing"]) for row in accounts})
    assert without_zeros(owed) == without_zeros(in_books)
    assert (closed.receivables["owed"] or 0) == sum(Decimal(row["closing"]) for row in accounts)


def test_explain_leads_from_each_line_to_rows_that_add_up_to_it(closed):
    journal = csv_rows(closed.output_dir / "journal.csv")
    for number in dict.fromkeys(row["journal"] for row in journal):
        lines = tieout.explain(number, output_dir=closed.output_dir)
        expected = [debit_less_credit(row) for row in journal if row["journal"] == number]
        assert [sum(row["value"] for row in line.rows) for line in lines] == expected
        assert all(row["file"] and row["line"] for line in lines for row in line.rows)
    (sales,) = tieout.explain("sales", output_dir=closed.output_dir)
    assert sum(row["value"] for row in sales.rows) == sales.facts["closing"] < 0
    assert tieout.explain(sales.id, output_dir=closed.output_dir) == [sales]


def test_the_packages_get_the_lines_of_the_journal():
    codes = "[accounts]\nsales = 200\nfees = 404\nin_transit = 610\nclearing = 91\n"
    books([charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-10", "90.00")], codes)
    xero = csv_rows(tieout.close("books", journal="xero").output_dir / "journal_xero.csv")
    result = tieout.close("books", journal="quickbooks")
    quickbooks = csv_rows(result.output_dir / "journal_quickbooks.csv")
    assert (
        posted(result)
        == {row["*AccountCode"]: Decimal(row["*Amount"]) for row in xero}
        == {row["*AccountName"]: debit_less_credit(row, "Debits", "Credits") for row in quickbooks}
        == {"200": -100, "404": 3, "610": 90, "91": 7}
    )


def test_each_line_at_the_bank_has_its_account():
    invoices = [INVOICES, f"INV-1,{ALDER},2025-01-03,2025-02-03,120.00,20.00,120.00,EUR"]
    books([charge(1, "01-02", "50.00", payout="po_1"), payout("po_1", "01-10", "50.00")], invoices_csv=invoices)
    statement(
        *("01-01", "01-31"),
        ("01-11", "50.00", "Stripe", "po_1"),
        ("01-12", "100.00", ALDER, "INV-1"),
        ("01-13", "7.00", "J Smith", ""),
        ("01-14", "-30.00", "Landlord", "Rent"),
        ("01-15", "9.00", "Stripe", "po_9"),
        opening="1000.00",
    )
    assert balances(tieout.close("books", period="2025-01"), "moved") == {
        "bank": 136, "receivables": 20, "sales": -100, "tax": -20, "unapplied": -57, "other": 30, "suspense": -9,
    }  # fmt: skip


def test_a_row_that_no_rule_understands_stands_in_suspense_with_an_exception():
    result = tieout.close(books([Row("txn_1", day("01-05"), "novelty", Decimal("12.00"))]))
    assert balances(result, "moved") == {"clearing": 12, "suspense": -12}
    assert "12.00" in [row["amount"] for row in exceptions(result)]


def test_a_deposit_is_unapplied_until_its_invoice_is_raised():
    books(invoices_csv=[INVOICES, f"INV-1,{ALDER},2025-02-03,2025-03-03,900.00,0.00,900.00,EUR"])
    statement("01-01", "02-28", ("01-20", "400.00", ALDER, ""))
    (unallocated,) = exceptions(tieout.close("books", period="2025-01"), "receipt_unallocated")
    decide("books", (unallocated["key"], "allocate", "INV-1"))
    assert balances(tieout.close("books", period="2025-01")) == {"bank": 400, "unapplied": -400}
    assert balances(tieout.close("books", period="2025-02")) == {"bank": 400, "receivables": 500, "sales": -900}


def test_a_write_off_is_posted_once_and_gives_way_to_a_credit_note():
    invoices = [INVOICES, f"INV-1,{ALDER},2025-01-03,2025-02-03,900.00,0.00,900.00,EUR"]
    root = books(invoices_csv=invoices)
    statement("01-01", "03-31", ("01-20", "885.00", ALDER, "INV-1"))
    decide(root, ("INV-1", "write off"))
    assert posted(sign(root, "2025-01")) == {"Bad debts": 15, "Takings to apply to invoices": -15}
    assert posted(sign(root, "2025-02")) == {}
    books(invoices_csv=[*invoices, f"CN-1,{ALDER},2025-03-05,2025-03-05,-15.00,0.00,-15.00,EUR"])
    Path(root, "decisions.csv").unlink()
    march = tieout.close(root, period="2025-03")
    assert posted(march) == {"Bad debts": -15, "Takings to apply to invoices": 15}
    assert balances(march) == {"bank": 885, "sales": -900, "refunds": 15}


def test_a_month_opens_where_the_signed_one_ended_and_a_late_row_is_posted_in_it():
    rows = [charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-30", "97.00"), charge(2, "02-02", "20.00")]
    stated = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0.00"]
    root = books(rows, balances_csv=[*stated, "stripe,2025-01-31,EUR,0.00"])
    statement("01-01", "02-28", ("02-01", "97.00", "Stripe", "po_1"), opening="10.00")
    january = sign(root, "2025-01")
    books([*rows, charge(3, "01-20", "5.00")], balances_csv=[*stated, "stripe,2025-02-28,EUR,25.00"])
    february = tieout.close(root, period="2025-02", journal="beancount")
    assert balances(january) == {"bank": 10, "in_transit": 97, "sales": -100, "fees": 3, "opening": -10}
    assert balances(february, "opening") == balances(january)
    assert balances(february) == {"bank": 107, "clearing": 25, "sales": -125, "fees": 3, "opening": -10}
    assert bean_check(february.output_dir / "journal.beancount") == ""


def test_a_foreign_invoice_that_is_paid_at_another_rate_leaves_an_exchange_difference():
    rates = ["date,currency,rate_to_eur", "2025-01-01,USD,0.90", "2025-01-15,USD,0.95"]
    books(invoices_csv=[INVOICES, f"INV-1,{ALDER},2025-01-03,2025-02-03,100.00,0.00,100.00,USD"], rates_csv=rates)
    statement("01-01", "01-31", ("01-20", "100.00", ALDER, "INV-1"), currency="USD")
    result = tieout.close("books", period="2025-01", journal="beancount")
    assert balances(result) == {"bank": 95, "sales": -90, "exchange_differences": -5}
    assert bean_check(result.output_dir / "journal.beancount") == ""


@pytest.mark.parametrize(
    ("code", "foreign", "rate", "amount"), [("JPY", "USD", 155, "99.99"), ("EUR", "KWD", 3, "10.125")]
)
def test_a_foreign_amount_keeps_more_decimals_than_the_companys_currency_has(code, foreign, rate, amount):
    invoice = f"INV-1,{ALDER},2025-01-03,2025-02-03,{amount},1.11,{amount},{foreign}"
    books(invoices_csv=[INVOICES, invoice], rates_csv=[f"currency,rate_to_{code.lower()}", f"{foreign},{rate}.67"])
    Path("books/tieout.toml").write_text(f'[company]\ncurrency = "{code}"')
    statement("01-01", "01-31", ("01-20", "-3.33", "Landlord", ""), opening="9.99", currency=foreign)
    folder = tieout.close("books", period="2025-01", journal="beancount").output_dir
    held = {row["role"]: Decimal(row["own_closing"]) for row in csv_rows(folder / "balances.csv")}
    assert (held["receivables"], held["bank"]) == (Decimal(amount), Decimal("6.66"))
    assert bean_check(folder / "journal.beancount") == ""


def test_each_role_can_be_named_in_the_settings():
    assert {role.key for role in ROLES.values() if role.kept_by != "name"} <= {
        field.name for field in structs.fields(Chart)
    }


def test_an_exception_gives_its_likely_decisions_as_rows_that_settle_it():
    invoices = [f"INV-{number},{ALDER},2025-01-03,2025-02-03,900.00,0.00,900.00,EUR" for number in (1, 2)]
    books(invoices_csv=[INVOICES, *invoices])
    statement("01-01", "01-31", ("01-20", "900.00", ALDER, ""))
    (listed,) = read_json(tieout.close("books", period="2025-01").output_dir / "exceptions.json")
    assert (listed["amount"], listed["decisions"][0]) == (900, "allocate")
    assert tieout.explain(listed["key"], "books")[0].rows == listed["candidates"]
    decide("books", [listed["candidates"][0][column] for column in ("key", "decision", "to")])
    assert exceptions(tieout.close("books", period="2025-01")) == []
