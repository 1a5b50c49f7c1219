"""The shape of the ledger's SQL, and what it takes to add to it."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, Decimal
from graphlib import TopologicalSorter
from pathlib import Path
from random import Random

import duckdb
import pytest
from support import FIGURES, case, contents, csv_rows, ledger, notes, workspace

import tieout
from tieout.books import runner as steps
from tieout.books.revenue.build import build_ledger
from tieout.books.revenue.exceptions.kinds import FLAGS
from tieout.books.steps import steps_of_the_books
from tieout.engines.duck import open_duck
from tieout.engines.sql import literal
from tieout.model.kinds import COUNTED, KINDS, Disposition, Kind
from tieout.money import Currency
from tieout.sources.tables import source as tables

STEPS = steps.read_steps()
FROM_SOURCES = {"customers", "orders", "movements_as_read", "rates", "rows_in_files"}
SOURCE_CODE = Path(tieout.__file__).parent
LISTS = dict.fromkeys(["outgoing_kinds", "revenue_kinds", "deducted_kinds", "subjects_to_search"], "('x')")
VALUES = defaultdict(lambda: "1", LISTS, code="usd", sales="orders", amounts="verdicts", currency_days="currency_days")


def reads(step):
    return set(steps.relations_read(step.query(VALUES)))


def test_a_step_reads_only_its_own_layer_and_earlier_ones_and_none_in_a_cycle():
    for step in STEPS.values():
        assert reads(step) <= STEPS.keys() | FROM_SOURCES, step.name
        later = steps.LAYERS[steps.LAYERS.index(step.layer) + 1 :]
        assert [name for name in reads(step) - FROM_SOURCES if STEPS[name].layer in later] == [], step.name
    order = list(TopologicalSorter({name: reads(step) for name, step in STEPS.items()}).static_order())
    assert order.index("duplicates") < order.index("conversion") < order.index("ledger") < order.index("each_customer")


def relations_by_the_parser(connection, query):
    (text,) = connection.execute(f"select json_serialize_sql({literal(query)})").fetchone()
    nodes, tables, own = [json.loads(text)], set(), set()
    assert not nodes[0]["error"], text
    for node in nodes:
        if isinstance(node, dict):
            tables |= {node["table_name"]} if node.get("type") == "BASE_TABLE" else set()
            own |= {part["key"] for part in node.get("cte_map", {}).get("map", ())}
        nodes += [part for part in (node.values() if isinstance(node, dict) else node) if type(part) in (dict, list)]
    return tables - own


def test_the_runner_sees_what_a_parser_sees():
    of_signed_days = steps.steps_in("tieout.closing.prior", ("changes", "checks"))
    with duckdb.connect() as connection:
        for step in [*STEPS.values(), *steps_of_the_books().values(), *of_signed_days.values()]:
            query = step.query(defaultdict(lambda: "a_value", decimals="2"))
            assert set(steps.relations_read(query)) == relations_by_the_parser(connection, query), step.name


def test_the_runner_takes_no_text_or_comment_for_a_relation():
    query = "select 'it''s from orders', \"from x\" from rates -- join ledger\nwhere a is distinct from b"
    assert steps.relations_read(query) == ["rates"]


def test_each_file_opens_by_saying_what_one_row_is():
    files = list(SOURCE_CODE.rglob("*.sql"))
    assert len(files) > 40
    openings = {file: "-- Macros for " if file.parent.name == "macros" else "-- One row " for file in files}
    assert [file.name for file in files if not file.read_text(encoding="utf-8").startswith(openings[file])] == []


def test_each_flag_has_its_words():
    assert {step.name for step in STEPS.values() if step.layer == "flags"} == set(FLAGS)


def test_nothing_asks_for_a_kind_by_its_name():
    asks = re.compile(rf"""(==|!=|<>|source =|kind =|\bin) \(?['"]({"|".join(KINDS)})['"]""")
    files = [*SOURCE_CODE.rglob("*.sql"), *SOURCE_CODE.rglob("*.py")]
    assert [file.name for file in files if asks.search(file.read_text(encoding="utf-8"))] == []


def test_a_new_kind_takes_a_declaration_a_rule_and_a_source(monkeypatch):
    expected = contents(tieout.reconcile(root := case("core")).output_dir, FIGURES)

    fee = Kind("fee", -1, (Disposition(COUNTED, "the processor charged it"),), (None,), "Fees")
    monkeypatch.setitem(KINDS, "fees", fee)

    nulls = "null as order_key, null as owner_key, null as repeats, null as order_amount"
    rule = steps.Step("rules", "fee_verdicts", f"select *, {nulls}, 'counted'::term as disposition from fees")
    read_steps = steps.read_steps
    monkeypatch.setattr(steps, "read_steps", lambda: read_steps() | {rule.name: rule})

    def build_with_a_fee(engine, *arguments):
        row = "'fees', 'fees.csv', 2, 2, 'F1', null, null, null, null, 2.05, 'EUR', false, false, false, null, null"
        engine.execute(f"insert into movements_as_read select {row}")
        engine.execute("insert into rows_in_files values ('fees', 1)")
        return build_ledger(engine, *arguments)

    monkeypatch.setattr("tieout.reconciliation.run.build_ledger", build_with_a_fee)

    result = tieout.reconcile(root)
    assert contents(result.output_dir, FIGURES) == expected
    assert ("fees", Decimal("2.26"), "counted") in ledger(result, "source, usd, disposition")
    assert "Tie-out of fees" in notes(result)
    assert tieout.explain("F1", root)[0].summary == "Deducted: the processor charged it."


def test_the_reporting_currency_is_decided_in_one_place(monkeypatch):
    """The rates are then read as yen for one unit."""
    build = tables.Inputs
    monkeypatch.setattr(tables, "Inputs", lambda *given: replace(build(*given), currency=Currency("JPY", 0)))
    result = tieout.reconcile(workspace(payments=["P1,O1,10.01,EUR,captured"], fx_rates=["EUR,1.65"]))
    assert csv_rows(result.output_dir / FIGURES[0])[0]["net_revenue_jpy"] == "17"
    assert ledger(result, "jpy_rate, jpy") == [(Decimal("1.65"), 17)]
    assert "USD" not in notes(result) + (result.output_dir / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("places", [0, 2, 3])
def test_the_quick_product_rounds_as_exact_arithmetic_does(places):
    random, exact = Random(places), Context(prec=60, rounding=ROUND_HALF_UP)
    amounts = [Decimal(random.randrange(-(10**digits), 10**digits)).scaleb(-4) for digits in [3, 6, 10, 11, 15] * 20]
    amounts += map(Decimal, ["1", "-1", "0.005", "-0.005", "0.5", "999999.9999", "-999999.9999", "1000000"])
    rates = [Decimal(random.randrange(1, 10**digits)).scaleb(-12) for digits in [4, 9, 12, 13, 15] * 10]
    rates += map(Decimal, ["1", "0.004999999999", "0.005", "0.999999999999", "8.999999999999", "9", "0.000000005"])
    pairs = [(amount, rate) for amount in amounts for rate in rates]
    with open_duck() as engine:
        engine.load_rows("pairs", {"amount": "decimal(18, 4)", "rate": "decimal(18, 12)"}, pairs)
        found = list(engine.rows(f"select amount, rate, rounded_product(amount, rate, {places}) from pairs"))
    unit = Decimal(1).scaleb(-places)
    assert sorted(found) == sorted((a, r, exact.quantize(exact.multiply(a, r), unit)) for a, r in pairs)


def test_a_users_text_does_not_steer_the_runner():
    region = "Que\u0301bec from owners -- it's"
    result = tieout.reconcile(workspace(customers=[f"C1,,Alder,{region}"]))
    assert csv_rows(result.output_dir / FIGURES[0])[0]["region"] == region
