"""A close allocates the receipts, counts them once as revenue, ages the debts and acts on what was decided."""

from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from beancount import loader
from statements import write_camt
from support import case, csv_rows, read_json, workspace

import tieout
from tieout.closing.saved_exceptions import read_exceptions

pytestmark = pytest.mark.slow

SETTINGS = '[company]\ncurrency = "GBP"\n'
HEADER = "Invoice No,Client,Date,Due date,Amount,Open balance,Currency\n"
ACME, BIRCH = "Acme Engineering Ltd", "Birchwood Clinics Ltd"
INVOICES = [
    f"INV-1031,{ACME},2024-06-03,2024-06-17,900.00,900.00,GBP",
    f"INV-1032,{ACME},2024-06-04,2024-07-04,900.00,900.00,GBP",
    f"INV-1033,{BIRCH},2024-06-05,2024-07-05,500.00,500.00,GBP",
]
STRIPE = (
    "id,Created date (UTC),Amount,Currency,Status,Description,Fee,Converted Amount,Converted Currency\n"
    "ch_1,2024-06-10 10:00:00,500.00,gbp,Paid,Payment for invoice INV-1033,10.00,500.00,gbp\n"
    "ch_2,2024-06-11 10:00:00,40.00,gbp,Paid,Order 1031,1.00,40.00,gbp\n"
)


def firm(*lines, invoices=INVOICES, toml="", **files):
    """Each line is a month, a day, an amount, a payer and a text."""
    sources = Path("books/sources")
    sources.mkdir(parents=True, exist_ok=True)
    Path("books/tieout.toml").write_text(SETTINGS + toml)
    (sources / "invoices.csv").write_text(HEADER + "\n".join(invoices) + "\n")
    dated = [(date(2024, month, day), Decimal(amount), *words) for month, day, amount, *words in lines]
    write_camt(sources / "bank.xml", "current", "GBP", 0, dated, date(2024, 6, 1), date(2024, 7, 31))
    for name, text in files.items():
        (sources / f"{name}.csv").write_text(text)


def decide(*rows):
    Path("books/decisions.csv").write_text(
        "key,decision,to,by,reason\n" + "".join(f"{row},Ann,Asked\n" for row in rows)
    )


def close(period="2024-06", **options):
    return tieout.close("books", period=period, **options)


def rows(result, name, columns):
    return [
        " ".join(row[each] for each in columns.split()).strip() for row in csv_rows(result.output_dir / f"{name}.csv")
    ]


def key_of(result, amount):
    (key,) = [row["key"] for row in csv_rows(result.output_dir / "exceptions.csv") if row["amount"] == amount]
    return key


def test_none_of_an_agencys_receipts_goes_wrong():
    books = case("agency")
    result = tieout.close(books)
    right = {(f"data.csv:{row['line']}", row["invoice"], row["amount"]) for row in csv_rows(books / "expected.csv")}
    allocations = csv_rows(result.output_dir / "allocations.csv")
    found = {(row["receipt_at"], row["invoice"], row["amount"]) for row in allocations if row["invoice"]}
    assert found <= right
    assert {at for at, *_ in right - found} == {f"data.csv:{line}" for line in (23, 49, 70, 100)}  # Each is a tie.
    credits = [Decimal(row["Amount"]) for row in csv_rows(books / "sources/data.csv") if row["Amount"][0] != "-"]
    assert sum(Decimal(row["amount"]) for row in allocations) == sum(credits)
    assert result.revenue.gross + result.receivables["unallocated"] == sum(credits)
    invoices = csv_rows(books / "sources/SalesInvoices.csv")
    billed = {row["InvoiceNumber"]: Decimal(row["Total"]) for row in invoices if row["Status"] != "Voided"}
    assert result.receivables["owed"] == sum(billed.values()) - result.revenue.gross
    unpaid, *_ = tieout.explain("INV-1038", books)
    assert (unpaid.summary, unpaid.facts["bucket"]) == ("7,200.00 GBP was open at the period's end.", "over 90")


def test_each_sale_counts_once_from_the_bank_or_from_a_processor():
    firm(
        (6, 20, 1000, ACME, "INV-1031"), (6, 21, 5, "", "INTEREST"), (7, 2, 900, ACME, ""), (6, 28, -70, "", "RENT"),
        stripe=STRIPE,
    )  # fmt: skip
    result = close(journal="beancount", xlsx=True, sample=5)
    summary = read_json(result.output_dir / "close.json")
    assert (summary["revenue"]["gross"], summary["receivables"]) == (
        1440,
        {"owed": 900, "overdue": 0, "unallocated": 105},
    )
    assert rows(result, "allocations", "receipt_at received invoice amount rule") == [
        "stripe.csv:2 500.00 INV-1033 500.00 invoice number",
        "bank.xml:6 1000.00 INV-1031 900.00 invoice number",
        "bank.xml:6 1000.00  100.00 unallocated",
        "bank.xml:7 5.00  5.00 unallocated",
    ]
    assert rows(result, "aged_debtors", "customer invoice owed bucket") == [f"{ACME} INV-1032 900.00 not due"]
    assert rows(result, "journal", "account debit credit") == [
        "Takings to apply to invoices  540.00", "Payment fees 11.00", "stripe clearing 529.00",
    ]  # fmt: skip
    assert [each for each in rows(result, "exceptions", "kind amount") if "receipt" in each] == [
        "receipt_unallocated 100.00", "receipt_unallocated 5.00",
    ]  # fmt: skip
    assert f"{ACME} 900.00" in rows(result, "customers", "canonical_customer_id net_revenue_gbp")
    assert "bank.xml:6" in rows(result, "sample", "bank_at")
    entries, errors, _ = loader.load_file(result.output_dir / "journal.beancount")
    postings = [posting for entry in entries for posting in getattr(entry, "postings", ())]
    held = Counter()
    for posting in postings:
        held[posting.account.rpartition(":")[2]] += posting.units.number
    assert (errors, held["Sales"], held["Receivables"], held["Suspense"]) == ([], -2300, 900, 0)
    assert (held["UnappliedCash"], held["UnappliedTakings"], held["OtherBankLines"]) == (-105, -40, 70)
    page = (result.output_dir / "close.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Owed by customers", "Receipts for invoices", "Receipts to record"))


def test_takings_that_are_not_invoiced_go_to_sales_unless_they_name_an_invoice():
    firm(stripe=STRIPE, toml='[close]\ntakings = "not invoiced"\n')
    assert rows(close(), "journal", "account credit")[:2] == ["Sales 40.00", "Takings to apply to invoices 500.00"]


def test_decisions_are_read_by_their_exceptions_keys():
    firm(
        (6, 10, 1000, ACME, "INV-1031"), (6, 12, -1000, ACME, "RECALLED"), (6, 15, 485, "NORTHERN HOLDINGS", "JUNE"),
        (6, 21, 5, "", "GROSS INTEREST"), (6, 22, 77, "J SMITH", ""), (6, 25, 800, "PARENT GROUP", ""),
    )  # fmt: skip
    draft = close()
    decide(
        f"{key_of(draft, '100.00')},allocate,INV-1032",
        f'{key_of(draft, "-1000.00")},allocate,"INV-1031=900, INV-1032"',
        f"{key_of(draft, '485.00')},allocate,INV-1033=485.00",
        f"{key_of(draft, '77.00')},not a receipt,",
        "gross interest,not a receipt,",
        "INV-1033,write off,",
    )
    result = close()
    assert rows(result, "allocations", "invoice amount rule") == [
        "INV-1031 900.00 invoice number", "INV-1032 100.00 decision", "INV-1031 -900.00 decision",
        "INV-1032 -100.00 decision", "INV-1033 485.00 decision", "5.00 not a receipt", "77.00 not a receipt",
        "800.00 unallocated",
    ]  # fmt: skip
    assert (result.revenue.gross, result.revenue.refunds, result.warnings) == (1485, 1000, [])
    assert rows(result, "aged_debtors", "invoice owed bucket") == ["INV-1031 900.00 1-30", "INV-1032 900.00 not due"]
    assert rows(result, "exceptions", "kind amount") == ["receipt_unallocated 800.00"]


def test_a_decision_that_cannot_be_applied_says_why():
    firm((6, 15, 500, "NORTHERN HOLDINGS", "JUNE"), (6, 16, 77, "J SMITH", ""))
    key = key_of(close(), "77.00")
    decide(f"{key},allocate,INV-9", f"Northern Holdings,same customer,{BIRCH}")
    result = close()
    assert result.warnings == [
        f"decisions.csv:2: the decision 'allocate' on '{key}' cannot be applied: there is no invoice 'INV-9'."
    ]
    assert rows(result, "allocations", "invoice rule") == ["INV-1033 payer and amount", "unallocated"]
    decide(f'{key},allocate,"INV-1031=12,50"')
    with pytest.raises(tieout.InputError, match=r"decisions\.csv:2: '12,50' is not an amount"):
        close()


def test_a_receipt_allocated_after_signing_is_a_prior_period_and_is_not_posted():
    firm((6, 15, 900, ACME, ""))
    key = key_of(close(), "900.00")
    decide(f"{key},accept,")
    assert close(sign="Ann").close_dir
    decide(f"{key},allocate,INV-1032")
    result = close("2024-07")
    assert (result.revenue.net, result.revenue.prior_periods, rows(result, "journal", "account")) == (0, 900, [])


def test_debts_are_at_the_closing_rate_and_unknown_without_one():
    in_euros = [f"INV-1,{ACME},2024-06-03,2024-06-17,1000.00,1000.00,EUR"]
    firm((6, 1, -1, "", "FEE"), invoices=in_euros)
    assert close().receivables["owed"] is None
    firm((6, 1, -1, "", "FEE"), invoices=in_euros, rates="Date,USD,GBP\n2024-06-03,1.1,0.9\n2024-06-28,1.1,0.85\n")
    assert close().receivables == {"owed": 850, "overdue": 850, "unallocated": 0}


def test_a_processor_may_be_a_customer():
    firm((6, 20, 500, "STRIPE", "INV-1033"), (6, 21, 900, "STRIPE", "PAYOUT"))
    result = close()
    assert rows(result, "allocations", "invoice") == ["INV-1033"]
    assert rows(result, "exceptions", "kind amount") == ["line_without_payout 900.00"]


@pytest.mark.parametrize(("said", "net"), [("same money", 850), ("other money", 1750)])
def test_our_own_tables_beside_invoices_need_a_setting(said, net):
    tables = {
        "orders": "order_id,customer_id,order_status,order_amount,currency\nINV-1031,C1,paid,900,GBP\n"
        "O2,C1,paid,50,GBP\n",
        "payments": "payment_id,order_id,amount,currency,status,date\nP1,INV-1031,900,GBP,captured,2024-06-20\n"
        "P2,O2,50,GBP,captured,2024-06-02\n",
        "refunds": "refund_id,order_id,refund_amount,currency,date\nR1,INV-1031,100,GBP,2024-06-20\n",
        "customers": "customer_id,canonical_customer_id,name,region\nC1,C1,Acme,UK\n",
        "fx_rates": None,
    }
    workspace(**tables)
    firm((6, 20, 900, ACME, "INV-1031"))
    with pytest.raises(tieout.InputError, match=r'in/orders\.csv:2: .* payments_table = "same money"'):
        close()
    firm((6, 20, 900, ACME, "INV-1031"), toml=f'[close]\npayments_table = "{said}"\n')
    assert close().revenue.net == net


ITEMIZED = "balance_transaction_id,created,currency,gross,fee,net,reporting_category,source_id\n"


@pytest.mark.parametrize("words", [("", "INV-1033"), (BIRCH, "")])
def test_a_customers_credit_is_no_payout_and_no_transfer_for_having_its_amount(words):
    firm((6, 12, "500.00", *words), stripe=ITEMIZED + "txn_1,2024-06-10 10:00:00,gbp,-500.00,0,-500.00,payout,po_1\n")
    rent = [(date(2024, 6, 11), Decimal("-500.00"), "Landlord", "Rent")]
    write_camt(Path("books/sources/savings.xml"), "savings", "GBP", 900, rent, date(2024, 6, 1), date(2024, 7, 31))
    result = close()
    assert (rows(result, "allocations", "invoice"), rows(result, "payouts", "status")) == (["INV-1033"], ["missing"])


def test_a_name_that_only_starts_like_a_processors_is_a_payer():
    firm((6, 12, "70.00", "STRIPED HORSE LTD", ""), (6, 13, "80.00", "STRIPEPAYMENTSUK", ""))
    assert rows(close(), "exceptions", "kind amount") == ["line_without_payout 80.00", "receipt_unallocated 70.00"]


def test_two_decisions_may_give_one_receipt_to_one_invoice():
    firm((6, 12, "300.00", "Somebody", ""))
    decide(first := f"{key_of(close(), '300.00')},allocate,INV-1031=100")
    decide(first, f"{key_of(close(), '200.00')},allocate,INV-1031")
    result = close()
    assert (result.revenue.net, rows(result, "aged_debtors", "invoice owed")[0]) == (300, "INV-1031 600.00")


def test_a_chargeback_on_a_card_payment_for_an_invoice_looks_like_the_receipt_going_back():
    header = "balance_transaction_id,created,currency,gross,fee,reporting_category,charge_id,description\n"
    paid, disputed = "t1,2024-06-10,gbp,500,0,charge,ch_1,INV-1033\n", "t2,2024-06-20,gbp,-500,0,dispute,ch_1,\n"
    firm(stripe=header + paid + disputed)
    assert "receipt_going_back -500.00" in rows(close(), "exceptions", "kind amount")


def test_the_debtors_do_not_tie_on_no_invoice_at_all():
    firm(invoices=[f"INV-1,{ACME},2024-01-03,2024-01-17,900.00,0.00,GBP"])
    assert [proof.outcome for proof in close().proofs if proof.name == "Debtors"] == ["unproved"]


def test_a_difference_gives_the_key_of_a_later_receipt_that_may_settle_it():
    firm((7, 5, "900.00", "Parent Holdings", ""), invoices=[f"INV-1,{ACME},2024-06-03,2024-06-17,900.00,0.00,GBP"])
    (exception,) = read_exceptions(close().output_dir)
    (receipt,) = exception.candidates  # A whole invoice is no bank charge.
    decide(f"{receipt.key},{receipt.decision},{receipt.to}")
    assert rows(close(), "aged_debtors", "invoice owed") == ["INV-1 900.00"]


def test_an_invoice_is_to_the_one_customer_of_our_own_table_that_has_its_name():
    firm((6, 12, "900.00", ACME, "INV-1031"), (6, 13, "500.00", BIRCH, "INV-1033"))
    Path("books/in").mkdir()
    Path("books/in/customers.csv").write_text(f"customer_id,name\nC1,{ACME.upper()}\nC2,{BIRCH}\nC3,{BIRCH}")
    found = rows(close(), "customers", "canonical_customer_id net_revenue_gbp")
    assert found == [f"{BIRCH} 500.00", "C1 900.00", "C2 0.00", "C3 0.00"]
