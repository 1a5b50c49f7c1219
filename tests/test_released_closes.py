"""A workspace with signed months, as a release left it, still works. tests/released/README.md describes the files."""

import shutil
from contextlib import chdir
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from closes import posted
from released import probes
from released.firm_months import FIRM, MARCH, SIGNED, add_march, outcome, put_away
from subscriptions import export, invoice
from support import csv_rows, read_json

import tieout

pytestmark = pytest.mark.slow

EXPECTED = read_json(FIRM / "expected.json")
ALONE = f"{MARCH} alone"
JANUARY, FEBRUARY = (Path("books/closes", month) for month in SIGNED)


def upgraded(folder):
    """The release took takings to be invoiced without asking. The changelog's step is to say so."""
    with (folder / "books/tieout.toml").open("a", encoding="utf-8") as file:
        file.write('[close]\ntakings = "invoiced"\n')
    return folder


def correct_the_debt(close, by):
    figures = EXPECTED[close]["figures"]["receivables"]
    figures["owed"] += by
    if close != "2026-01":
        figures["overdue"] += by
        EXPECTED[close]["owed"]["INV-1005"] += by


# The release took the package's word for 500.00 that no bank shows. Signed so, that stands, and is not asked again.
correct_the_debt("2026-01", 500)
correct_the_debt(MARCH, -500)  # The release set a later receipt of 1,000.00 against it.
correct_the_debt(ALONE, -500)
IDLE = {"2026-02": "debtors_differ-2026-02-dd08f2bd04"}
del EXPECTED["2026-02"]["exceptions"][IDLE["2026-02"]]
# A late row and one taken back leave January 24.50 from its stated balance, which the release did not see.
EXPECTED["2026-02"]["exceptions"]["signed_balance_differs-2026-01-6d942169f7"] = "open"
# With its download put away, the release forgot a payout that it had signed as missing.
EXPECTED[ALONE]["payouts"]["po_13"] = "missing"
EXPECTED[ALONE]["figures"]["missing_payouts"] += Decimal("58.80")
EXPECTED[ALONE]["exceptions"]["payout_missing-bc3bac8198"] = "decided"


def correct_the_cover(close, *new_exceptions, **balances):
    """The release let PayPal tie though its downloads stop before each month's end, and gave balances nobody knew."""
    released = EXPECTED[close]
    released["proofs"]["Balance paypal GBP"] = "unproved"
    released["exceptions"] |= dict.fromkeys(new_exceptions, "open")
    for account in released["figures"]["accounts"]:
        account |= {"closing": None, "proof": "unproved"} if account["account"] == "paypal" else {}
        account |= balances.get(account["account"], {})


ONLY_AT_THE_END = {"opening": None, "closing": 10}
correct_the_cover(
    "2026-01",
    *("balance_unproved-2026-01-3c13d39d18", "payout_unproved-1bf7327ff2"),
    paypal={"opening": None},
    adyen=ONLY_AT_THE_END,
)
correct_the_cover("2026-02", "balance_unproved-2026-02-d416156541", stripe={"closing": None}, adyen={"opening": 10})
for name, digest in ("2026-02", "ac0711430d"), (MARCH, "ac0711430d"), (MARCH, "ce99ca51c6"):
    del EXPECTED[name]["exceptions"][f"doubtful_source-{digest}"]  # It is about signed days, and came back every month.
for name in MARCH, ALONE:
    correct_the_cover(name, "balance_unproved-2026-03-2e54af333e", "payout_unproved-592784863e", square=ONLY_AT_THE_END)


@pytest.fixture
def firm():
    shutil.copytree(FIRM, ".", dirs_exist_ok=True)


@pytest.fixture(scope="module", params=[MARCH, ALONE])
def march(request, tmp_path_factory):
    """What the release gave for March, and today's draft: with all the downloads, and with the old ones put away."""
    folder = upgraded(shutil.copytree(FIRM, tmp_path_factory.mktemp("march") / "firm"))
    add_march(folder)
    if request.param == ALONE:
        put_away(folder)
    with chdir(folder):
        return EXPECTED[request.param], outcome(tieout.close(folder / "books", period=MARCH)), folder


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_same_figures(found, released):
    """A figure may be added to a group, but none may change."""
    for name, figures in released.items():
        if isinstance(figures, list):
            assert len(found[name]) == len(figures)
            for new, old in zip(found[name], figures, strict=True):
                assert_same_figures(new, old)
        elif isinstance(figures, dict):
            assert_same_figures(found[name], figures)
        else:
            assert (name, found[name]) == (name, figures)


def test_the_decisions_use_every_word():
    words = {row["decision"] for row in csv_rows(FIRM / "books/decisions.csv")}
    assert words == {"accept", "pair", "same customer", "allocate", "not a receipt", "write off", "link", "take back"}


@pytest.mark.parametrize(("folder", "count"), [("books", 2), ("output", 1)])
def test_the_chain_and_the_book_verify(firm, folder, count):
    result = tieout.verify(folder)
    assert (len(result.manifests), result.findings) == (count, [])


@pytest.mark.parametrize("month", SIGNED)
def test_a_signed_month_verifies_alone(month):
    result = tieout.verify(shutil.copytree(FIRM / "books/closes" / month, "moved"))
    assert (len(result.manifests), result.findings) == (1, [])


@pytest.mark.parametrize(
    "name", ["journal.csv", "movements.parquet", "sources/2026-01/bank.csv", "decisions.csv", "signature.json"]
)
def test_an_edit_to_a_signed_month_is_found(firm, name):
    (JANUARY / name).write_bytes((JANUARY / name).read_bytes() + b"\n")
    for folder in "books", JANUARY:
        assert any(Path(name).name in finding for finding in tieout.verify(folder).findings)


def test_a_lost_month_breaks_the_chain(firm):
    shutil.rmtree(JANUARY)
    assert tieout.verify("books").findings


@pytest.mark.parametrize(
    ("close", "id_", "kind", "facts"),
    [
        (JANUARY, "txn_101", "payment", {"gbp": 100, "disposition": "counted", "fee": 2, "payout": "po_11"}),
        (JANUARY, "po_12", "payout", {"amount": Decimal("78.40"), "bank_at": "2026-01/bank.csv:4"}),
        (JANUARY, "cus_ann2", "customer", {"canonical_customer_id": "cus_ann", "net_revenue_gbp": 180}),
        (FEBRUARY, "txn_112", "payment", {"gbp": 65, "file": "2026-01/stripe.csv", "line": 11}),
        (FEBRUARY, "po_22", "payout", {"amount": Decimal("288.60"), "status": "in_transit"}),
        (FEBRUARY, "2026-01/bank.csv:3", "bank line", {"payout": "po_11", "key": "bank_line-a436e83dde"}),
        (FEBRUARY, "INV-1002", "invoice", {"total": 2280, "owed": 2040, "bucket": "1-30"}),
        (FEBRUARY, "over_refunded-db06c98a82", "exception", {"amount": 5, "status": "decided", "by": "A. Weber"}),
    ],
)
def test_explain_answers_from_a_signed_month(firm, close, id_, kind, facts):
    (found,) = tieout.explain(id_, close)
    assert (found.kind, {name: found.facts[name] for name in facts}) == (kind, facts)


def test_diff_compares_the_signed_months(firm):
    moved = tieout.diff(JANUARY, FEBRUARY)
    assert moved.totals["net_revenue_gbp"] == {"old": 4179, "new": 6390, "change": 2211}
    assert sum(row["change_gbp"] for row in moved.rows) == sum(row["change_gbp"] for row in moved.customers) == 2211


@pytest.mark.parametrize("month", SIGNED)
def test_a_signed_months_own_files_give_the_same_close(firm, month):
    signed, released = FIRM / "books/closes" / month, EXPECTED[month]
    for later in reversed(SIGNED[SIGNED.index(month) :]):
        tieout.withdraw(later, "books")
    shutil.rmtree("books/sources")
    shutil.copytree(signed / "sources", "books/sources")
    shutil.copy(signed / "decisions.csv", "books")
    result = tieout.close(upgraded(Path()) / "books", period=month)
    found = outcome(result)
    assert_same_figures(found["figures"], released["figures"])
    # The release took the 2.00 by which a payout arrived short, all in pounds, for an exchange difference.
    journal = dict(released["journal"])
    journal["Payment fees"] += journal.pop("Exchange differences", 0)
    if month == "2026-02":  # Its journal left in clearing the 24.50 of late rows that January's balance contradicts.
        journal |= {"stripe clearing": journal["stripe clearing"] - Decimal("24.50"), "Suspense": Decimal("24.50")}
    assert found["journal"] == journal
    assert found["exceptions"] == released["exceptions"]
    assert [IDLE[month] in warning for warning in result.warnings] == [True] * (month in IDLE)
    moved = tieout.diff(signed, result.output_dir)
    assert (moved.rows, moved.customers) == ([], [])


def test_the_next_month_has_the_same_figures(march):
    released, found, _ = march
    assert_same_figures(found["figures"], released["figures"])


def test_the_next_month_posts_the_same_to_each_account(march):
    released, found, _ = march
    assert found["journal"] == released["journal"]


def test_the_next_month_posts_its_own_write_off_and_not_the_one_that_was_signed(march):
    *_, folder = march
    lines = csv_rows(folder / "books/out" / MARCH / "journal.csv")
    bad_debts = {line["description"]: line["debit"] for line in lines if line["account"] == "Bad debts"}
    assert bad_debts == {"Write-off of INV-1010": "120.00"}


def test_the_next_month_has_the_same_proofs(march):
    released, found, _ = march
    assert_same_figures(found["proofs"], released["proofs"])


@pytest.mark.parametrize("listed", ["exceptions", "payouts", "owed", "customers"])
def test_the_next_month_lists_the_same(march, listed):
    released, found, _ = march
    assert found[listed] == released[listed]


def test_the_next_month_can_be_signed_and_the_chain_verifies(march):
    released, _, folder = march
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    with Path("books/decisions.csv").open("a", encoding="utf-8") as file:
        still_open = (key for key, status in released["exceptions"].items() if status == "open")
        file.writelines(f"{key},accept,,A. Weber,Looked into\n" for key in still_open)
    result = tieout.close("books", period=MARCH, sign="A. Weber")
    assert result.close_dir, result.reasons_not_signed
    verified = tieout.verify("books")
    assert len({path for path in verified.manifests if "closes" in path.parts}) == 3
    assert verified.findings == []
    assert [files_in(close) for close in (JANUARY, FEBRUARY)] == [files_in(FIRM / JANUARY), files_in(FIRM / FEBRUARY)]


@pytest.mark.parametrize("still_open", [960, 0])
def test_an_invoice_dated_back_into_its_months_is_posted_and_owed_whatever_the_package_says(firm, still_open):
    add_march(upgraded(Path()))
    with Path("books/sources/invoices.csv").open("a", encoding="utf-8") as file:
        cells = f"2026-02-20,2026-03-20,960,160,{960 - still_open},{still_open},Fee,800,160,GBP,Sales invoice,Paid"
        file.write(f"Elm Ltd,INV-1011,,{cells}\n")
    result = tieout.close("books", period=MARCH)
    assert outcome(result)["owed"]["INV-1011"] == 960
    assert "INV-1011" in {row["id"] for row in csv_rows(result.output_dir / "prior_periods.csv")}
    exceptions = csv_rows(result.output_dir / "exceptions.csv")
    assert any("INV-1011" in row["what"] for row in exceptions) == (not still_open)


def test_the_tax_and_the_deferral_of_stripes_invoices_in_its_months_are_caught_up(firm):
    add_march(upgraded(Path()))
    put_away(Path())
    paid = invoice("102", "250.00", "01-06", "04-16", paid="01-06", tax="50.00", currency="gbp")
    export("books", paid, suffix="_at_stripe")
    result = tieout.close("books", period=MARCH)
    lines = csv_rows(result.output_dir / "journal_catch_up.csv")
    credits = {(row["account"], row["credit"]) for row in lines if row["credit"]}
    assert credits >= {("Sales tax", "40.00"), ("Deferred revenue", "73.60")}  # A fifth of it was refunded.
    assert posted(result)["Deferred revenue"] == Decimal("49.60")
    assert "Stripe receivables" not in {*posted(result), *(row["account"] for row in lines)}


def test_bill_keeps_the_stored_numbers(firm):
    """The export's own series would give INV-1009 and on."""
    result = tieout.bill("books", book="output/book_extract.json", format="xero", max_age=timedelta.max)
    assert {row["Reference"]: row["*InvoiceNumber"] for row in csv_rows(result.files[0])} == EXPECTED["numbers"]


def test_an_incremental_extract_builds_on_the_store(firm):
    tenant, config = probes.kept_tenant("firm"), Path("books/tieout.toml")
    tenant.update(tenant.placements[0], fee_amount=Decimal("1234.56"))
    tenant.update(tenant.placements[4], is_deleted=True)
    probes.extract(tenant, "output", 3, incremental=True, config=config)
    assert read_json("output/book_review.json")["read"]["mode"] == "incremental"
    probes.extract(tenant, "full", 3, config=config)
    assert Path("output/book_extract.json").read_bytes() == Path("full/book_extract.json").read_bytes()
    assert files_in(FIRM / "output/history").items() < files_in(Path("output/history")).items()
    assert tieout.verify("output").findings == []
