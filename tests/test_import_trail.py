"""From an export to a close: whatever happens to the imported tables on the way is said."""

import shutil
from pathlib import Path

import pytest
from support import CASES, STRIPE, csv_rows, ledger

import tieout
from tieout import importing

pytestmark = pytest.mark.slow

SHOPIFY = [CASES / "exports" / f"shopify_{name}.csv" for name in ("orders", "transactions")]


@pytest.fixture(scope="module")
def imported_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("imported") / "books"
    tieout.import_exports([STRIPE], root / "in")
    return root


@pytest.fixture
def imported(imported_once):
    """`books`, with Stripe's export imported. It lies as deep as the first, so its manifest still finds the export."""
    shutil.copytree(imported_once, "books")


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


def test_an_export_that_grows_while_it_is_read_is_not_vouched_for(monkeypatch):
    export, read = shutil.copy(STRIPE, "a.csv"), importing.read_downloads

    def read_and_grow(*arguments):
        readings = read(*arguments)
        edit(export, "ch_1", "ch_0,2024-10-01,5,0,usd,true,,,,,Paid,,,,,,\nch_1")
        return readings

    monkeypatch.setattr(importing, "read_downloads", read_and_grow)
    with pytest.raises(tieout.RunError, match="changed while it was being read"):
        tieout.import_exports([export], "books/in")
    assert not Path("books/in/payments.csv").exists()


def test_an_edit_is_a_flag_that_reaches_the_close_and_verify(imported):
    edit("books/in/payments.csv", "750.00", "950.00")
    result = tieout.reconcile("books", keep="signed")
    warning = result.warnings[0]
    assert warning.startswith("payments.csv was edited")
    assert warning in (result.close_dir / "out" / "reconciliation_notes.md").read_text(encoding="utf-8")
    for folder in "books", result.close_dir:
        (finding,) = tieout.verify(folder).findings
        assert "payments.csv: was edited or replaced between the import and" in finding


def test_a_table_that_is_dropped_or_a_manifest_that_is_lost_is_flagged(imported):
    Path("books/in/refunds.csv").rename("refunds.csv")
    Path("books/tieout.toml").write_text("refunds.absent = true")
    assert tieout.reconcile("books").warnings[0].startswith("refunds.csv was edited or replaced")
    Path("books/in/import_manifest.json").unlink()
    assert "import_manifest.json is not beside them" in tieout.reconcile("books").warnings[0]


@pytest.mark.parametrize("table", ["payments.csv", "chargebacks.csv"])  # Shopify's chargebacks have no rows.
def test_tables_from_two_imports_are_an_error_that_another_import_mends(imported, table):
    tieout.import_exports(SHOPIFY, "other")
    shutil.copy(Path("other", table), "books/in")
    with pytest.raises(tieout.InputError, match=f"{table}: is from another import"):
        tieout.reconcile("books")
    tieout.import_exports(SHOPIFY, "books/in", force=True)
    assert str(tieout.reconcile("books").net_revenue) == "58.19"


def test_force_keeps_an_edited_table_and_says_so(imported):
    assert tieout.import_exports([STRIPE], "books/in", force=True).warnings == []
    edit("books/in/refunds.csv", "195.00", "95.00")
    edited = Path("books/in/refunds.csv").read_bytes()
    (warning,) = tieout.import_exports([STRIPE], "books/in", force=True).warnings
    assert Path("books/in", warning.removesuffix(".").rpartition(" ")[2]).read_bytes() == edited
    assert tieout.reconcile("books").warnings == [warning]


def test_explain_goes_on_to_the_exports_own_line(imported, cli):
    close = tieout.reconcile("books", keep="signed").close_dir
    order, payment = tieout.explain("ch_6", close)
    assert {(each["source_file"], each["source_line"]) for each in (order.facts, payment.facts, *order.rows)} == {
        (STRIPE.name, 7)
    }
    assert f"{STRIPE.name}:6" in cli("explain", "ch_5-refund", "books").stdout
    tieout.import_exports(SHOPIFY, "books/in", force=True)
    assert "source_file" not in tieout.explain("ch_6", "books")[0].facts


def test_a_message_names_the_export_and_a_remedy_that_works():
    export = Path("unified.csv")
    export.write_text("id,Created date (UTC),Amount,Amount Refunded,Currency,Status\n\nch_1,2024-10-03,9,4,chf,Paid")
    tieout.import_exports([export], "books/in")
    for period, words in ("2024", "unified.csv:3: no date.* Export it again with"), (None, "unified.csv:3: no rate"):
        with pytest.raises(tieout.InputError, match=words) as caught:
            tieout.reconcile("books", period=period)
        assert not any(name in str(caught.value) for name in ("payments.csv", "refunds.csv"))


@pytest.mark.parametrize(("name", "key"), [("in/import", "caveats"), ("out/reconciliation", "input_dir")])
def test_a_mistyped_manifest_is_named(imported, cli, name, key):
    tieout.reconcile("books")
    edit(f"books/{name}_manifest.json", f'"{key}": ', f'"{key}": 5, "was": ')
    done = cli("verify", "books")
    assert (done.returncode, "is not a readable manifest" in done.stdout) == (3, True)


def test_an_id_that_a_spreadsheet_would_run_is_safe_in_the_table_and_itself_when_read():
    ids = ["+shop@example.com", "=1+1", "'=1+1", "'plain", "-5"]
    rows = "".join(f"{id_},2024-10-03,9,usd,Paid,{id_}\n" for id_ in ids)
    Path("a.csv").write_text(f"id,Created (UTC),Amount,Currency,Status,Customer ID\n{rows}")
    tieout.import_exports(["a.csv"], "books/in")
    assert [row["customer_id"].startswith(("+", "=")) for row in csv_rows("books/in/customers.csv")] == [False] * 5
    assert ledger(tieout.reconcile("books"), "id, order_id, canonical_customer_id") == [(id_, id_, id_) for id_ in ids]
    for id_ in ids:
        assert [found.kind for found in tieout.explain(id_, "books")] == ["customer", "order", "payment"]
