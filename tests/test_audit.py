"""explain, verify, closes and diff."""

import json
import os
import re
import shutil
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from support import STRIPE, case, contents, run, workspace

import tieout
from tieout.publish import Publication


def test_an_alias_is_explained_by_the_merge_and_rows_that_add_up(core):
    (found,) = tieout.explain("C006", core)
    assert "An alias of C001" in found.summary
    assert "C010 at customers.csv:11, alias of C001" in found.facts["merged"]
    signed = [
        row["usd"] * (1 if row["source"] == "payments" else -1) for row in found.rows if row["disposition"] == "counted"
    ]
    assert sum(signed) == found.facts["net_revenue_usd"] == 418
    assert {row["id"] for row in found.rows if row["disposition"] != "counted"} == {"P5002-DUP", "P5008-DUP", "CB7003"}


@pytest.mark.parametrize(
    ("id_", "words"),
    [
        ("P5002-DUP", ["It repeats P5002 at payments.csv:3", "payments.csv:4"]),
        ("R9006", ["Not deducted: its order has no captured payment", "refunds.csv:7"]),
        ("CB7001", ["Deducted", "1.10", "33.00", "chargebacks.csv:2"]),
        ("O1003", ["Not included: its status is cancelled", "orders.csv:4", "P5003"]),
        ("O1001", ["Included", "differs from the order's amount"]),
        ("O9001", ["lacks it", "P5007"]),
    ],
)
def test_a_rows_fate_reason_and_place(core, cli, id_, words):
    printed = cli("explain", id_, "--out", core / "out").stdout
    assert [word for word in words if word not in printed] == []


def test_an_order_paid_before_the_period_is_included_as_its_refund_says():
    run(
        "2024-11",
        orders=["O1,C1,paid", "O2,C1,cancelled", "O3,C9,paid", "O4,C1,paid"],
        payments="id,order_id,amount,currency,status,date\nP1,O1,100,USD,captured,2024-10-31",
        refunds="id,order_id,amount,currency,date\nR1,O1,30,USD,2024-11-02",
    )
    assert [tieout.explain(id_, "books")[0].summary for id_ in ("R1", "O1", "O2", "O3", "O4")] == [
        "Deducted: it is a refund of an included order.",
        "Included: it is paid and has a counted payment, though none is dated in this period.",
        "Not included: its status is cancelled, not paid.",
        "Not included: its customer is not in the customers table.",
        "Not included: it has no counted payment.",
    ]


def test_an_id_in_several_tables_shows_them_all_and_needs_no_inputs(cli):
    run(customers=["=1,,A,W"], orders=["=1,=1,paid"], payments=["=1,=1,5.10,USD,captured"])
    shutil.rmtree("books/in")
    found = json.loads(cli("explain", "=1", "--json", env={"WORKSPACE": "books"}).stdout, parse_float=Decimal)
    assert [each["kind"] for each in found] == ["customer", "order", "payment"]
    assert found[0]["facts"]["net_revenue_usd"] == Decimal("5.10")


def test_an_unknown_id_and_a_folder_with_no_run_get_a_message(core, cli):
    for arguments, words in (("x' or 1=1 --", core), "nothing in the last run"), (("C001", "nowhere"), "holds no run"):
        done = cli("explain", *arguments)
        assert (done.returncode, words in done.stderr) == (2, True)


def test_explain_never_repeats_an_edited_figure_but_lets_people_write_in_the_exceptions(core):
    append(core / "out" / "exceptions.csv")
    assert "flags" not in tieout.explain("O1001", core)[0].facts
    append(core / "out" / "customer_metrics.csv")
    with pytest.raises(tieout.InputError, match=r"customer_metrics\.csv: is missing or was edited"):
        tieout.explain("C001", core)


def append(path, text="x"):
    with Path(path).open("a") as file:
        file.write(text)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda: append("core/out/customer_metrics.csv"), "customer_metrics.csv: was edited"),
        (lambda: Path("core/out/ledger.parquet").unlink(), "ledger.parquet: is missing"),
        (
            lambda: shutil.copy(run().output_dir / "report.html", "core/out"),
            "report.html: was edited, or is from another",
        ),
        (lambda: append("core/out/reconciliation.xlsx"), "reconciliation.xlsx: no manifest lists it"),
        (lambda: append("core/in/refunds.csv"), "refunds.csv: this input has changed"),
        (lambda: append("core/tieout.toml", ""), "tieout.toml: this input has appeared"),
        (lambda: append("core/out/reconciliation_manifest.json"), "is not a readable manifest"),
        (lambda: Path("core/out/reconciliation_manifest.json").unlink(), "no manifest lists it"),
    ],
)
def test_verify_names_the_file(core, cli, change, words):
    assert tieout.verify(core / "out").findings == []
    change()
    done = cli("verify", core / "out")
    assert (done.returncode, words in done.stdout) == (3, True)


def test_verify_sees_a_late_part_of_a_table():
    root = workspace(toml='[refunds]\nfile = "refunds*.csv"')
    tieout.reconcile(root)
    shutil.copy(root / "in" / "refunds.csv", root / "in" / "refunds 2.csv")
    (finding,) = tieout.verify(root).findings
    assert "refunds 2.csv: this input has appeared" in finding


def test_verify_guards_against_an_old_run(core, cli):
    assert cli("verify", core, "--max-age", "1h").returncode == 0
    path = core / "out" / "reconciliation_manifest.json"
    path.write_text(re.sub('"started_at": "[0-9]{4}', '"started_at": "2000', path.read_text()))
    assert "is allowed" in tieout.verify(core, max_age=timedelta(days=2)).findings[0]


def test_a_close_lasts_wherever_it_is_moved_and_is_never_overwritten():
    root = case("core")
    Path("elsewhere.toml").write_text("[segments]\ngold = 100")
    kept = tieout.reconcile(root, keep="2024-11", config="elsewhere.toml", xlsx=True).close_dir
    before = contents(kept / "out")
    for again in {"workspace": root, "keep": "2024-11"}, {"workspace": kept}, {"workspace": root, "keep": "../x"}:
        with pytest.raises(tieout.InputError, match=r"never overwritten|plain name"):
            tieout.reconcile(**again)
    for write in lambda: tieout.init(kept), lambda: tieout.import_exports([STRIPE], kept / "in", force=True):
        with pytest.raises(tieout.InputError, match="never overwritten"):
            write()
    moved = kept.rename("archive")
    shutil.rmtree(root)
    assert contents(moved / "out") == before
    assert tieout.verify(moved).findings == []
    assert tieout.explain("C004", moved)[0].facts["segment"] == "gold"
    assert (
        contents(tieout.reconcile(moved, output_dir="redone").output_dir)["customer_metrics.csv"]
        == before["customer_metrics.csv"]
    )
    append(moved / "in" / "payments.csv")
    assert len(tieout.verify(moved).findings) == 1


@pytest.mark.skipif(os.name == "nt", reason="Reads POSIX modes.")
def test_a_close_is_built_in_no_private_folder_and_goes_if_the_run_fails(monkeypatch):
    root, commit, modes = case("core"), Publication.commit, set()
    (root / "usual").mkdir()

    def fail_after_the_close(publication, **arguments):
        if publication.folder == root / "out":
            raise tieout.RunError("The disk is full.")
        modes.update(folder.stat().st_mode for folder in publication.stage.parents if root in folder.parents)
        commit(publication, **arguments)

    monkeypatch.setattr(Publication, "commit", fail_after_the_close)
    with pytest.raises(tieout.RunError, match="full"):
        tieout.reconcile(root, keep="2024-11")
    assert modes == {(root / "usual").stat().st_mode}
    assert [path.name for path in (root / "closes").iterdir()] == [".tieout.lock"]


def test_diff_shows_how_late_rows_restate_a_close(cli):
    root = case("core")
    kept = tieout.reconcile(root, keep="signed").close_dir
    assert tieout.diff(kept, root).rows == []
    append(root / "in" / "payments.csv", "P6000,O1010,45.00,USD,captured\nP6001,O1001,1,USD,failed\n")
    orders = root / "in" / "orders.csv"
    orders.write_text(orders.read_text().replace("O1011,C009", "O1011,C002"))
    tieout.reconcile(root)
    moved = tieout.diff(kept, root)
    assert [each["change"] for each in moved.totals.values()] == [45, 45, 0, 0]
    assert [(each["canonical_customer_id"], each["change_usd"]) for each in moved.customers] == [
        ("C002", 250),
        ("C009", -250),
        ("C005", 0),
    ]
    assert [(row["id"], row["old_disposition"], row["change_usd"]) for row in moved.rows] == [
        ("P6000", None, 45),
        ("R9006", "no_captured_payment", -45),
        ("P5014", "counted", 0),
    ]
    assert "payments.csv:18" in cli("diff", kept, root).stdout
