"""A euro shop on Stripe and PayPal, whose right answers are known, with no settings but [company]."""

import re
from decimal import Decimal

import pytest
from business import IBAN
from closes import bean_check, exceptions, outcomes, payouts
from python_calamine import CalamineWorkbook
from support import CASES, case, contents, csv_rows, read_json

import tieout

pytestmark = pytest.mark.slow

EXPECTED = read_json(CASES / "shop" / "expected.json")
LOST_PAYOUT = "po_wRP0UHNZAqH4NoPXPWdV61Rd"


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    root = case("shop", tmp_path_factory.mktemp("closed") / "shop")
    return {month: tieout.close(root, period=month, journal="beancount", sample=5, xlsx=True) for month in EXPECTED}


@pytest.fixture
def october(months):
    return months["2024-10"]


@pytest.mark.parametrize("month", EXPECTED)
def test_each_month_has_its_right_figures(months, month):
    expected, summary = EXPECTED[month], read_json(months[month].output_dir / "close.json")
    revenue = {name: Decimal(figure) for name, figure in expected["revenue"].items()}
    assert summary["revenue"] == revenue | {"prior_periods": 0, "earned": revenue["net"]}
    assert summary["in_transit"] == Decimal(expected["in_transit"])
    (bank,) = (each for each in summary["accounts"] if each["account"] == IBAN)
    assert (str(bank["opening"]), str(bank["closing"]), bank["proof"]) == (*expected["bank"].values(), "ties")
    made = {id_: row["status"] for id_, row in payouts(months[month]).items() if row["day"].startswith(month)}
    assert made == expected["payouts"]


def test_only_what_someone_else_stated_ties(october):
    assert outcomes(october) == {
        "Balance paypal EUR": "ties",
        "Balance paypal USD": "ties",
        "Balance stripe EUR": "unproved",
        f"Balance {IBAN} EUR": "ties",
        "Payout paypal": "unproved",
        "Arrival paypal": "ties",
        "Payout stripe": "ties",
        "Arrival stripe": "differs",
    }
    assert [row["kind"] for row in exceptions(october)] == ["balance_unproved", "payout_missing"]


def test_the_bridge_runs_from_the_payments_to_the_change_in_the_bank(october):
    sheet = CalamineWorkbook.from_path(october.output_dir / "close.xlsx").get_sheet_by_name("Bridge")
    steps = {label: Decimal(f"{amount:.2f}") for label, amount, *_ in sheet.to_python()[1:]}
    bank = EXPECTED["2024-10"]["bank"]
    assert next(iter(steps.items())) == ("Payments", Decimal("6871.31"))
    assert steps["Net of the bank's lines"] == Decimal(bank["closing"]) - Decimal(bank["opening"])
    assert (steps["Missing"], steps["In transit at the end"]) == (Decimal("-212.09"), Decimal("-928.06"))


@pytest.mark.parametrize("month", EXPECTED)
def test_bean_check_accepts_the_journal(months, month):
    assert bean_check(months[month].output_dir / "journal.beancount") == ""


@pytest.mark.parametrize("count", [1, 2])
def test_bean_check_rejects_a_changed_amount_on_one_side_or_on_both(october, tmp_path, count):
    text = (october.output_dir / "journal.beancount").read_text()
    amount = re.search(rf"Accounts:{IBAN}  ([0-9.]+) EUR\n  Assets:InTransit", text)
    changed = amount[0] + f"  -{amount[1]}"
    wrong = changed.replace(amount[1], str(Decimal(amount[1]) + Decimal("0.01")), count)
    (path := tmp_path / "changed.beancount").write_text(text.replace(changed, wrong, 1))
    assert ("does not balance", "Balance failed")[count - 1] in bean_check(path)


def test_explain_goes_from_a_payment_to_the_bank_and_back(october):
    def explained(id_):
        return {each.kind: each for each in tieout.explain(id_, output_dir=october.output_dir)}

    payment = explained("ch_lji1sRZLhmHSWYMPI69msHd1")["payment"]
    assert (payment.facts["payout"], payment.facts["fee"]) == ("po_TqxhQf0Fm5Fy3DiYGI0KGb89", Decimal("0.99"))
    for id_, kind in (payment.facts["payout"], "payout"), (payment.facts["bank_at"], "bank line"):
        found = explained(id_)[kind]
        assert payment.id in [row["id"] for row in found.rows]
        assert sum(row["amount"] for row in found.rows) == found.facts["amount"] == Decimal("752.33")
    assert explained(LOST_PAYOUT)["payout"].facts["status"] == "missing"
    assert LOST_PAYOUT in explained(exceptions(october, "payout_missing")[0]["key"])["exception"].summary


def test_the_sample_is_traced_to_the_downloads_own_lines(october):
    sample = csv_rows(october.output_dir / "sample.csv")
    assert len(sample) == 5
    for row in sample:
        file, line = row["at"].split(":")
        assert row["payment_id"] in (CASES / "shop" / "sources" / file).read_text().splitlines()[int(line) - 1]
        assert row["day"].startswith("2024-10")
    assert any(row["bank_at"].startswith("bank-2024-1") for row in sample)


def test_other_names_and_another_order_give_the_same_keys_sample_and_journal(october):
    root = case("shop")
    stripe = root / "sources" / "Itemized_balance_change_1.csv"
    header, *rows = stripe.read_text().splitlines(keepends=True)
    (root / "sources" / "more").mkdir()
    (root / "sources" / "more" / "a.txt").write_text(header + "".join(reversed(rows)))
    stripe.unlink()
    (root / "sources" / "receipt.pdf").write_bytes(b"%PDF")
    again = tieout.close(root, period="2024-10", sample=5)

    for name, column in ("exceptions.csv", "key"), ("sample.csv", "payment_id"):
        before, after = ([row[column] for row in csv_rows(each.output_dir / name)] for each in (october, again))
        assert before == after
    same = ["journal.csv", "payouts.csv"]
    assert contents(again.output_dir, same) == contents(october.output_dir, same)
    checked = tieout.check(root)
    assert {each.file: each.table for each in checked.readings}["more/a.txt"] == "Stripe itemized balance change"
    assert (checked.ready_to, checked.passed_over) == ("close", {"receipt.pdf": "it is a PDF"})


def test_import_and_reconcile_give_the_same_revenue(october):
    root = case("shop")
    tieout.import_exports(
        [root / "sources" / name for name in ("Itemized_balance_change_1.csv", "Download.CSV")], root / "in"
    )
    (root / "sources" / "eurofxref-hist.csv").rename(root / "in" / "fx_rates.csv")
    reconciled = tieout.reconcile(root, period="2024-10").output_dir / "customer_metrics.csv"
    assert reconciled.read_bytes() == (october.output_dir / "customers.csv").read_bytes()


def test_the_command_ends_with_a_checklist_and_strict_exits_3(cli):
    done = cli("close", case("shop"), "--period", "2024-10", "--strict")
    assert done.returncode == 3
    assert "  differs   Arrival, stripe." in done.stdout
    assert "2 exceptions open." in done.stdout
    assert not re.search("ties? out", done.stdout)


def test_verify_and_diff_see_a_new_download():
    root = case("shop")
    before = tieout.close(root, period="2024-10", output_dir="before")
    assert tieout.verify("before").findings == []
    header, row = (root / "sources" / "Itemized_balance_change_1.csv").read_text().splitlines()[:2]
    late = row.replace("2024-09-01", "2024-10-09").replace("txn_", "txn_late").replace("ch_", "ch_late")
    (root / "sources" / "late.csv").write_text(f"{header}\n{late}\n")
    assert "late.csv: this input has appeared" in tieout.verify("before").findings[0]
    tieout.close(root, period="2024-10")
    moved = tieout.diff(before.output_dir, root)
    assert (moved.totals["net_revenue_eur"]["change"], [row["file"] for row in moved.rows]) == (49, ["late.csv"])
