"""What the released version wrote and offered still works. tests/released/README.md describes the files."""

import gzip
import json
import shutil
import tomllib
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from released import probes
from released.probes import IMPORTS, LEDGERS, PERIOD, RELEASED
from support import CONTRACT, FIGURES, contents, csv_rows, read_json

import tieout

CLOSE = f"closes/{PERIOD}"
PLACES = ("order_place", "customer_place")


@pytest.fixture(scope="module")
def run_again(tmp_path_factory):
    return tieout.reconcile(probes.reopened(tmp_path_factory.mktemp("again") / "books"), period=PERIOD)


def kept(name):
    return Path(shutil.copytree(RELEASED / name, Path("kept", name)))


def pinned(name):
    return json.loads((RELEASED / "surface" / f"{name}.json").read_bytes())


def cut_to(released, found):
    """`found` without the keys that were added since the release."""
    if isinstance(released, dict) and isinstance(found, dict):
        return {key: cut_to(released[key], found[key]) for key in released if key in found}
    if isinstance(released, list) and isinstance(found, list) and len(released) == len(found):
        return list(map(cut_to, released, found))
    return found


def as_json(explanation):
    fields = {name: getattr(explanation, name) for name in ("kind", "id", "facts", "rows")}
    return json.loads(json.dumps(fields, default=lambda cell: float(cell) if isinstance(cell, Decimal) else str(cell)))


def parquet_rows(path, names):
    order = "source, file, line" if "source" in names else "file, line"
    return duckdb.execute(f"select {', '.join(names)} from read_parquet(?) order by {order}", [str(path)]).fetchall()


def renumbered(rows):
    """Each number replaced by the position of its first row, so that only its sameness is left."""
    numbers = [number for (number,) in rows]
    return [None if number is None else numbers.index(number) for number in numbers]


def history(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("history/*/*")}


@pytest.mark.parametrize("name", [CLOSE, "book/output", *(f"imports/{name}" for name in IMPORTS)])
def test_released_runs_verify(name):
    kept(name.split("/")[0])
    result = tieout.verify(Path("kept", name))
    assert (len(result.manifests), result.findings) == (1, [])


@pytest.mark.parametrize("name", ["in/payments.csv", "out/customer_metrics.csv", "tieout.toml"])
def test_an_edit_to_the_close_is_found(name):
    close = kept(CLOSE)
    (close / name).write_bytes((close / name).read_bytes() + b"\n")
    (finding,) = tieout.verify(close).findings
    assert Path(name).name in finding


def test_the_close_is_still_never_overwritten():
    close = kept(CLOSE)
    with pytest.raises(tieout.InputError, match="never overwritten"):
        tieout.reconcile(close, period=PERIOD)
    assert contents(close / "out") == contents(RELEASED / CLOSE / "out")


@pytest.mark.parametrize("name", [CLOSE, "book"])
def test_explain_gives_the_released_answers(cli, name):
    folder, released = kept(name), pinned("explained")[name]
    found = {id: [as_json(each) for each in tieout.explain(id, folder)] for id in released}
    assert cut_to(released, found) == released
    id, answer = next(iter(released.items()))
    assert cut_to(answer, json.loads(cli("explain", id, folder, "--json").stdout)) == answer


def test_explain_knows_an_order_paid_before_the_period_and_refunded_in_it():
    (order,) = tieout.explain("O6", kept(CLOSE))
    assert {row["id"]: row["disposition"] for row in order.rows} == {"P7": "outside_period", "R3": "counted"}


def test_nothing_moved_between_the_close_and_a_new_run():
    close, books = kept(CLOSE), probes.reopened("books")
    result = tieout.reconcile(books, period=PERIOD)
    for moved in tieout.diff(close, books), tieout.diff(books, close):
        assert (moved.rows, moved.customers) == ([], [])
        assert {total["change"] for total in moved.totals.values()} == {0}
        assert moved.totals["net_revenue_usd"]["old"] == result.net_revenue


def test_a_late_row_shows_against_the_close():
    books = probes.reopened("books")
    with (books / "in/refunds.csv").open("a") as file:
        file.write("R99,O2,12.34,USD,completed,2024-11-28,false\n")
    tieout.reconcile(books, period=PERIOD)
    moved, change = tieout.diff(kept(CLOSE), books), Decimal("-12.34")
    assert [(row["id"], row["change_usd"]) for row in moved.rows] == [("R99", change)]
    assert [(row["canonical_customer_id"], row["change_usd"]) for row in moved.customers] == [("C1", change)]
    assert moved.totals["net_revenue_usd"]["change"] == change


def test_the_closes_inputs_give_the_same_contract_files(run_again):
    assert contents(run_again.output_dir, CONTRACT) == contents(RELEASED / CLOSE / "out", CONTRACT)


@pytest.mark.parametrize("name", LEDGERS)
def test_a_new_ledger_starts_with_the_released_columns_and_values(run_again, name):
    old = RELEASED / CLOSE / "out" / name
    new = run_again.output_dir / name
    released = probes.columns(old)
    assert probes.columns(new)[: len(released)] == released
    names = [column.split()[0] for column in released]
    values = [column for column in names if column not in PLACES]
    rows = parquet_rows(old, values)
    assert all(set(cells) != {None} for cells in zip(*rows, strict=True))
    assert parquet_rows(new, values) == rows
    for place in set(names) & set(PLACES):
        before, after = ([row[1:] for row in parquet_rows(path, ["source", place])] for path in (old, new))
        assert renumbered(after) == renumbered(before)


@pytest.mark.parametrize("name", IMPORTS)
def test_a_new_import_has_the_released_values(name):
    imports = kept("imports")
    tieout.import_exports([imports / "exports" / file for file in IMPORTS[name]], "new")
    released = {path.name: csv_rows(path) for path in (imports / name).glob("*.csv")}
    assert released["payments.csv"][0]["payment_id"].startswith("ch_" if name == "with-ids" else "row_")
    assert cut_to(released, {file: csv_rows(Path("new", file)) for file in released}) == released


@pytest.mark.parametrize(("name", "net"), [("with-ids", "718.61"), ("without-ids", "718.61"), ("shopify", "84.99")])
def test_a_released_import_reconciles_with_its_caveats(name, net):
    tables = kept("imports") / name
    result = tieout.reconcile(input_dir=tables)
    assert result.net_revenue == Decimal(net)
    first, *_ = read_json(tables / "import_manifest.json")["details"]["caveats"]
    assert first in (result.output_dir / "reconciliation_notes.md").read_text(encoding="utf-8")


def test_an_incremental_read_builds_on_the_released_store():
    folder, tenant = kept("book/output"), probes.kept_tenant()
    before = history(folder)
    tenant.update(tenant.placements[0], fee_amount=Decimal("1234.56"))
    tenant.update(tenant.placements[4], is_deleted=True)
    tenant.add(tenant.placements, tenant.placements[6], id="plc_90000")
    _, requests = probes.extract(tenant, folder, 4, incremental=True)
    pages = [each.query for each in requests if each.endpoint == "placements" and each.query["limit"] != "1"]
    assert {"modified_since" in query for query in pages} == {True}
    review = read_json(folder / "book_review.json")
    assert review["read"]["mode"] == "incremental"
    assert review["changes"] is not None

    probes.extract(tenant, "full", 4)
    extract = (folder / "book_extract.json").read_bytes()
    assert extract == Path("full/book_extract.json").read_bytes()
    assert before.items() < history(folder).items()
    *older, newest = sorted(folder.glob("history/*"))
    assert len(older) == 2
    assert gzip.decompress((newest / "book_extract.json.gz").read_bytes()) == extract
    assert tieout.verify(folder).findings == []


@pytest.mark.parametrize(("day", "mode"), [(4, "incremental"), (9, "full")])
def test_an_unchanged_tenant_gives_the_released_extract_and_no_new_history(day, mode):
    folder, released = kept("book/output"), RELEASED / "book/output"
    probes.extract(probes.kept_tenant(), folder, day, incremental=True)
    review = read_json(folder / "book_review.json")
    assert (review["read"]["mode"], review["missed_by_incremental_reads"]) == (mode, [])
    assert contents(folder, ["book_extract.json"]) == contents(released, ["book_extract.json"])
    assert history(folder) == history(released)


def test_the_released_book_can_be_matched():
    book = kept("book/output") / "book_extract.json"
    result = tieout.match(probes.reopened("books"), book=book)
    assert result.placement_count == read_json(book)["placement_count"]


def test_the_workspace_from_init_runs():
    assert tieout.reconcile(kept("settings/init")).net_revenue == 0


def test_every_released_setting_means_the_same():
    books = kept("settings/every")
    given, keys = tomllib.loads((books / "tieout.toml").read_text(encoding="utf-8")), pinned("results")["settings"]
    assert given.keys() == keys.keys()
    assert all(given[name].keys() == section.keys() for name, section in keys.items() if name != "timezone")

    out = tieout.reconcile(books).output_dir
    assert contents(out, FIGURES) == contents(books / "expected", FIGURES)
    released = read_json(books / "expected/settings.json")
    assert cut_to(released, read_json(out / "reconciliation_manifest.json")["settings"]) == released

    probes.extract(probes.kept_tenant(), "output", 4, config=books / "tieout.toml")
    assert cut_to(released["book"], read_json("output/book_manifest.json")["settings"]["book"]) == released["book"]


def test_the_released_names_are_exported():
    assert [name for name in pinned("names") if name not in tieout.__all__ or not hasattr(tieout, name)] == []


@pytest.mark.parametrize("name", pinned("functions"))
def test_a_function_takes_its_released_arguments(name):
    released, found = pinned("functions")[name], probes.functions()[name]
    positional = [each for each in released if each["kind"] != "KEYWORD_ONLY"]
    assert cut_to(positional, found[: len(positional)]) == positional
    released, found = ({each["name"]: each for each in arguments} for arguments in (released, found))
    assert cut_to(released, found) == released
    needed = [key for key, each in found.items() if "default" not in each and not each["kind"].startswith("VAR_")]
    assert set(needed) <= released.keys()


@pytest.mark.parametrize("name", pinned("commands"))
def test_a_command_takes_its_released_arguments_and_flags(cli, name):
    module, *words = name.split()
    released, found = pinned("commands")[name], probes.usage(*words, module=module, run=cli)
    assert cut_to(released["flags"], found["flags"]) == released["flags"]
    assert found["arguments"][: len(released["arguments"])] == released["arguments"]
    assert found["required"] <= released["required"]


def test_exit_codes_are_the_released_ones(cli):
    assert probes.exit_codes(cli) == pinned("exit_codes")


def test_results_errors_settings_and_columns_are_the_released_ones_or_more():
    released, found = pinned("results"), probes.results()
    fields = released["classes"]["ReconcileResult"]["fields"]  # These lost their `_usd`, as CHANGELOG.md says.
    released["classes"]["ReconcileResult"]["fields"] = {name.removesuffix("_usd"): fields[name] for name in fields}
    for file, columns in released["columns"].items():
        found["columns"][file] = found["columns"][file][: len(columns)]
    assert cut_to(released, found) == released
