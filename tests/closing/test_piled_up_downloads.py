"""Signed downloads may pile up. A later close spends less on them, and finds all that a full comparison does."""

import shutil
from contextlib import chdir
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from closes import books, charge, day, exceptions, sign
from support import contents, csv_rows

import tieout
from tieout.books.runner import Step, steps_in
from tieout.closing.prior import carried_over, changes
from tieout.closing.prior.predecessors import find_predecessors
from tieout.closing.prior.unchanged import layouts_as_signed
from tieout.model.period import Period
from tieout.workspace import Workspace

pytestmark = pytest.mark.slow

FIRST, SECOND = charge(1, "01-02", "100.00", "3.00"), charge(2, "01-02", "40.00", "1.00")
OTHERS = [charge(3, "01-30", "10.00"), charge(4, "02-10", "7.00"), charge(5, "03-05", "9.00")]
EVERY_DAY = "select day from rows_today union select day from as_signed"


@pytest.fixture(scope="module")
def two_months_signed_once(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("signed")):
        root = books(
            [FIRST, SECOND, *OTHERS], balances_csv=["account,date,currency,balance", "stripe,2024-12-31,EUR,0"]
        )
        for period in "2025-01", "2025-02":
            sign(root, period)
        return root.absolute()


@pytest.fixture
def root(two_months_signed_once):
    return Path(shutil.copytree(two_months_signed_once, "books"))


def with_every_day_compared(package, layers):
    return steps_in(package, layers) | {"changed_days": Step("changes", "changed_days", EVERY_DAY)}


@pytest.mark.parametrize(
    ("first_day", "changed", "vanished"),
    [
        ([FIRST, SECOND], [], 0),
        ([FIRST, SECOND, charge(9, "01-02", "5.00")], ["5.00"], 0),
        ([FIRST, replace(SECOND, fee=Decimal("1.01"))], ["-0.01"], 0),
        ([replace(FIRST, gross=SECOND.gross), replace(SECOND, gross=FIRST.gross)], ["-60.00", "60.00"], 0),
        ([FIRST, replace(SECOND, day=day("02-01"))], [], 0),
        ([FIRST, replace(SECOND, day=day("03-01"))], ["-40.00", "1.00"], 0),
        ([replace(FIRST, day=day("01-01"))], [], 1),
    ],
    ids=["the same", "late", "another fee", "amounts swapped", "moved", "moved out", "vanished"],
)
def test_a_close_gives_what_it_would_with_no_shortcut(root, monkeypatch, first_day, changed, vanished):
    books([*first_day, *OTHERS])
    quick = tieout.close(root, period="2025-03")
    assert sorted(row["change_eur"] for row in csv_rows(quick.output_dir / "prior_periods.csv")) == changed
    assert len(exceptions(quick, "signed_row_vanished")) == vanished
    names = [path.name for path in quick.output_dir.glob("*.csv")] + ["close.json"]
    expected = contents(quick.output_dir, names)

    monkeypatch.setattr(changes, "steps_in", with_every_day_compared)
    monkeypatch.setattr(carried_over, "layouts_as_signed", lambda *_: {})
    assert contents(tieout.close(root, period="2025-03").output_dir, names) == expected


def files_known(root):
    space = Workspace(root, None, None, None, needs_tables=False)
    before = find_predecessors(space, Period(day("03-01"), day("03-31")))
    return sorted(path.name for path in layouts_as_signed(before.last, space))


def test_a_file_is_identified_anew_once_it_or_the_settings_or_the_release_have_changed(root, monkeypatch):
    assert files_known(root) == ["balances.csv", "stripe.csv"]
    books([FIRST, *OTHERS])
    assert files_known(root) == ["balances.csv"]
    books(settings="[close]\npayout_days = 9\n")
    assert files_known(root) == []
    books()
    monkeypatch.setattr("tieout.closing.prior.unchanged.__version__", "99")
    assert files_known(root) == []


def test_a_signed_close_keeps_only_its_own_customers():
    header = "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,customer_id"
    rows = [f"txn_{n},2025-0{n}-09 10:00:00,eur,{n}.00,0.00,{n}.00,charge,ch_{n},cus_{n}" for n in (1, 2)]
    sign(root := books(stripe_csv=[header, *rows]), "2025-01")
    february = sign(root, "2025-02")

    def customers(folder):
        return {row["canonical_customer_id"]: row["net_revenue_eur"] for row in csv_rows(folder / "customers.csv")}

    assert customers(february.output_dir) == {"cus_1": "0.00", "cus_2": "2.00"}
    assert customers(february.close_dir) == {"cus_2": "2.00"}
    assert "Net revenue is 2.00 EUR" in tieout.explain("cus_2", february.close_dir)[0].summary
    assert tieout.verify(root).findings == []
