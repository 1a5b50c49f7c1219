"""Each rule, and each case where the rules are silent, on a tiny ledger."""

from decimal import Decimal
from random import Random

import pytest
import reference
from support import (
    CONTRACT,
    FIGURES,
    case,
    contents,
    csv_rows,
    flags,
    ledger,
    metrics,
    notes,
    read_json,
    refusal,
    run,
    seeds,
)

import tieout
from tieout.engines import duck

PAID = ["P1,O1,100.00,USD,captured"]
UNMATCHED = {("orphan", "R1"), ("likely_match", "R1")}
WITH_AMOUNT = "order_id,customer_id,order_status,order_amount,currency\n"


@pytest.mark.threads
@pytest.mark.parametrize("name", ["core", "edges"])
def test_the_cases_come_out_exactly_and_the_same_twice(name):
    root = case(name)
    inputs = contents(root / "in")
    result = tieout.reconcile(root)
    assert contents(root / "out", FIGURES[:1]) == contents(root / "expected", FIGURES[:1])
    for file in FIGURES[1:]:
        assert read_json(root / "out" / file) == read_json(root / "expected" / file)
    for ids in read_json(root / "out" / FIGURES[2]).values():
        assert all(f"- `{id_}`: " in notes(result) for id_ in ids)
    tieout.reconcile(root, output_dir="again")
    assert contents("again", CONTRACT) == contents(root / "out", CONTRACT)
    assert contents(root / "in") == inputs


@pytest.mark.parametrize("seed", seeds(24, quick=6))
def test_the_sql_agrees_with_plain_python(monkeypatch, seed):
    if seed % 5 < 2:  # As for large tables, whose steps are views.
        monkeypatch.setattr(duck, "FEW_ROWS", -1)
    by_id, span = seed % 4 == 3, ("2024-04-01", "2024-09-15") if seed % 3 == 2 else ()
    tables = reference.random_tables(Random(seed), dated_rates=seed % 2)
    root = reference.save(tables, "books")
    (root / "tieout.toml").write_text('[payments]\nduplicates = "payment_id"' if by_id else "")
    result = tieout.reconcile(root, **dict(zip(["from_date", "to_date"], span, strict=False)))
    customers, audit = reference.expected(tables, *span, by_id=by_id)
    found = {
        id_: [name.removeprefix("'"), region, int(count), *(Decimal(each) * 100 for each in money), segment]
        for id_, name, region, count, *money, segment in (row.values() for row in metrics(result).values())
    }
    assert list(found.items()) == list(customers.items())
    assert {key: ids for key, ids in read_json(root / "out" / FIGURES[2]).items() if ids} == audit
    for region, summary in read_json(root / "out" / FIGURES[1]).items():
        members = [row for row in customers.values() if row[1] == region]
        sums = [len(members), *(Decimal(sum(row[at] for row in members)) / 100 for at in (3, 6))]
        assert list(summary.values()) == sums


def test_each_row_is_rounded_half_away_from_zero():
    result = run(payments=["P1,O1,0.15,EUR,captured", "P2,O1,-0.35,EUR,captured", "P3,O1,2.675,USD,captured"])
    assert ledger(result, "usd") == [(Decimal("0.17"),), (Decimal("-0.39"),), (Decimal("2.68"),)]
    assert "is 0.005 USD" in notes(result)
    assert ("negative_payment", "P2") in flags(result)


def test_the_largest_amount_at_a_long_rate_is_exact():
    result = run(payments=["P1,O1,99999999999999.9999,EUR,captured"], fx_rates=["EUR,1.234567890123"])
    assert result.gross_revenue == Decimal("123456789012300.00")


def test_a_refund_is_not_doubled_by_two_payments_nor_a_charge_by_two_disputes():
    result = run(
        payments=["P1,O1,60,USD,captured", "P2,O1,40,USD,captured"],
        refunds=["R1,O1,15,USD"],
        chargebacks=["K1,O1,10,USD,won_by_customer", "K2,O1,20,USD,won_by_merchant"],
    )
    assert list(metrics(result)["C1"].values())[3:8] == ["1", "100.00", "15.00", "10.00", "75.00"]


def test_colones_with_no_rate_are_never_dollars():
    message = refusal(payments=[*PAID, "P2,O1,10000,CRC,captured", "P3,O1,5,CRC,captured"])
    assert "payments.csv:3: column currency: no rate for 'CRC' (also payments.csv:4)" in message


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"customers": ["C1,C2,A,W", "C2,C1,B,W"]}, ["customers.csv:2", "customers.csv:3", "cycle"]),
        ({"customers": ["C1,C1,A,W", "C1,C1,B,W"]}, ["customers.csv:3", "'B'", "'A' at customers.csv:2"]),
        ({"customers": ["C1,C2,A,W", "C1,C3,A,W", "C3,C1,A,W"]}, ["customers.csv:3", "customers.csv:2"]),
        ({"orders": ["O1,C1,paid", "O1,C1,cancelled"]}, ["orders.csv:3", "orders.csv:2", "status"]),
        ({"refunds": ["R1,O1,5,USD", "R1,O1,6,USD"]}, ["refunds.csv:3", "refunds.csv:2", "amount"]),
        ({"chargebacks": ["K,O1,5,USD,open", "K,O2,5,USD,open"]}, ["chargebacks.csv:3", "chargebacks.csv:2"]),
        ({"fx_rates": ["EUR,1.1", "EUR,1.2"]}, ["fx_rates.csv:3", "fx_rates.csv:2"]),
        ({"fx_rates": ["EUR,0"]}, ["fx_rates.csv:2", "above zero"]),
        ({"fx_rates": ["USD,1.1"]}, ["fx_rates.csv:2", "must be 1"]),
        ({"refunds": ["R1,O1,5,USD", "R2,O1,-6,USD"]}, ["refunds.csv:3", "refunds.csv:2", "negative"]),
        ({"payments": ["P1,O1,5,USD,Succeeded"]}, ['statuses = { captured = ["succeeded"] }']),
        ({"orders": ["O1,C1,complete"]}, ['under [orders], put: statuses = { paid = ["complete"] }']),
    ],
)
def test_what_cannot_be_reconciled_is_refused(tables, words):
    message = refusal(**tables)
    assert [word for word in words if word not in message] == []


def test_only_familiar_words_that_count_nothing_are_no_error():
    result = run(payments=["P1,O1,5,USD,failed"], orders=["O1,C1,Canceled"])
    assert (result.gross_revenue, result.warnings) == (0, [])


def test_empty_tables_give_just_the_header():
    result = run(customers=[], orders=[], fx_rates=None)
    written = contents(result.output_dir, FIGURES)
    assert (written[FIGURES[0]].count(b"\n"), written[FIGURES[1]]) == (1, b"{}\n")
    assert notes(result).count("None.") == 11


def test_refunds_all_negative_are_deducted_and_a_reversal_gives_back():
    refunds = "refund_id,order_id,amount,currency,is_reversal\nR1,O1,-30,USD,\nR2,O1,-5,USD,no\nR3,O1,5,USD,TRUE\n"
    result = run(payments=PAID, refunds=refunds)
    assert (result.refund_amount, result.warnings) == (30, [])
    assert "All refunds are written as negatives" in notes(result)


@pytest.mark.parametrize(("first", "other"), [("Su\u0308d", "S\u00fcd"), ("S\u00fcd", "Su\u0308d")])
def test_a_region_in_two_unicode_forms_is_one_spelled_as_first_met(first, other):
    customers = [f"C1,,A,{first}", f"C2,,B,{other}", f"C3,,C,{other.upper()}", f"C1,,A,{other}", "C4,,D,Sud"]
    regions = read_json(run(customers=customers, payments=PAID).output_dir / FIGURES[1])
    assert {name: each["canonical_customer_count"] for name, each in regions.items()} == {first: 3, "Sud": 1}


def test_a_long_chain_of_aliases_is_followed():
    chain = [f"C{n},C{n + 1},Name {n},West" for n in range(1, 300)]
    assert metrics(run(customers=chain, payments=PAID))["C300"]["name"] == "Name 1"


@pytest.mark.parametrize(
    ("tables", "flag"),
    [
        (
            {"orders": WITH_AMOUNT + "O1,C1,paid,200,USD\n", "payments": [*PAID, "P2,O1,100,USD,captured"]},
            {("possible_instalment", "P2"), ("duplicate", "P2"), ("cash_differs", "O1")},
        ),
        (
            {"payments": "id,order,amount,ccy,status,date\nP1,O1,5,USD,captured,1 May\nP2,O1,5,USD,captured,x\n"},
            {("possible_instalment", "P2"), ("duplicate", "P2")},
        ),
        (
            {
                "payments": "id,order_id,amount,currency,status,date\n"
                "P1,O1,5,USD,captured,2024-05-01 10:00:01\nP2,O1,5,USD,captured,2024-05-01 10:00:03\n"
            },
            {("duplicate", "P2")},
        ),
        ({"payments": [*PAID, "P1,O1,7,USD,captured"]}, {("reused_payment_id", "P1")}),
        ({"payments": [*PAID, "P1,O1,100,USD,captured"]}, {("duplicate", "P1")}),
        ({"payments": [*PAID, "P2,O1,7,USD,succeeded"]}, {("unfamiliar_status", "P2")}),
        ({"payments": [*PAID, "P2,O1,7,USD,"]}, {("unfamiliar_status", "P2")}),
        ({"payments": PAID, "chargebacks": ["K1,O1,5,USD,lost"]}, {("unfamiliar_status", "K1")}),
        ({"orders": ["O1,C1,paid", "O2,C1,shipped"], "payments": PAID}, {("unfamiliar_status", "O2")}),
        ({"orders": ["O1,C1,cancelled"], "payments": PAID}, {("cash_on_unpaid_order", "P1")}),
        ({"orders": ["O1,C9,paid"]}, {("unknown_customer", "O1")}),
        ({"orders": ["O1,c1,paid"]}, {("unknown_customer", "O1"), ("likely_match", "O1")}),
        ({"orders": ["007,C1,paid"], "refunds": ["R1,7.0,1,USD"]}, {*UNMATCHED, ("paid_without_payment", "007")}),
        ({"orders": ["7.0,C1,paid"], "refunds": ["R1,07,1,USD"]}, {*UNMATCHED, ("paid_without_payment", "7.0")}),
        (
            {"customers": ["C1,C1,A,W", "C2,c1,B,W"], "payments": PAID},
            {("missing_canonical", "c1"), ("likely_match", "c1")},
        ),
        ({"payments": PAID, "refunds": ["R1,O1,95,EUR"]}, {("over_refunded", "O1"), ("negative_net", "C1")}),
        ({"payments": PAID, "refunds": ["R1,O1,100,USD"]}, set()),
        (
            {"payments": PAID, "refunds": "id,order,amount,currency,is_reversal\nR1,O1,5,USD,1"},
            {("over_reversed", "R1")},
        ),
        ({"orders": WITH_AMOUNT + "O1,C1,paid,99.99,USD\n", "payments": PAID}, {("cash_differs", "O1")}),
        (
            {"orders": WITH_AMOUNT + "O1,C1,paid,100,USD\n", "payments": [*PAID, "P2,O1,7,USD,captured"]},
            {("cash_differs", "O1")},
        ),
        ({"orders": WITH_AMOUNT + "O1,C1,paid,107,USD\n", "payments": [*PAID, "P2,O1,7,USD,captured"]}, set()),
        ({"orders": WITH_AMOUNT + "O1,C1,paid,90,EUR\n", "payments": PAID}, set()),
        ({"orders": WITH_AMOUNT + "O1,C1,paid,110,USD\n", "payments": [*PAID, "P2,O1,9,EUR,captured"]}, set()),
    ],
)
def test_what_needs_a_person_is_listed_and_nothing_else(tables, flag):
    result = run(**tables)
    assert flags(result) == flag
    assert bool(result.warnings) == bool(flag)


def test_an_unfamiliar_status_is_flagged_with_its_count_and_amount():
    (warning,) = run(payments=[*PAID, "P2,O1,7,USD,succeeded", "P3,O1,10,EUR,succeeded"]).warnings
    assert "2 rows, 18.00 USD" in warning
    assert "succeeded" in warning


def test_text_stays_text_and_numbers_stay_numbers():
    names = ["=2+3", "-42", "+1.5", "@x", "-1+1", '"a ""b"", c"', "#1", "<b>*x*"]
    customers = [f"C{n},,{name},NA" for n, name in enumerate(names, 1)]
    result = run(customers=customers, payments=["`P1|,gone,5,USD,captured", "=P2,gone,6,USD,captured"])
    written = [row["name"] for row in csv_rows(result.output_dir / FIGURES[0])]
    assert written == ["'=2+3", "-42", "+1.5", "'@x", "'-1+1", 'a "b", c', "#1", "<b>*x*"]
    assert list(read_json(result.output_dir / FIGURES[1])) == ["NA"]
    assert "- `` `P1| ``: 5.00 USD" in notes(result)
    assert ("orphan", "'=P2") in flags(result)


def test_segments_follow_the_settings():
    assert metrics(run(payments=PAID, toml="[segments]\nplatinum = 100.01\ngold = 100"))["C1"]["segment"] == "gold"


def test_a_long_section_of_the_notes_gives_its_total_and_the_largest():
    result = run(payments=[f"P{n},gone{n},{n},USD,captured" for n in range(1, 1002)])
    assert "1,001 rows, 501,501.00 USD. The largest 20 follow; the full list is in reconciliation_audit" in notes(
        result
    )
    assert ("`P1001`" in notes(result), "`P1`" in notes(result)) == (True, False)
    assert len(read_json(result.output_dir / FIGURES[2])["orphan_payment_ids"]) == 1001


def test_a_processors_record_is_no_duplicate_and_is_deducted_without_its_charge():
    header = "id,order_id,amount,currency,status,is_processor_record\n"
    payments = ["P1,O1,50,USD,captured,true", "P2,O1,50,USD,captured,true", "P3,O1,-9,USD,captured,true"]
    result = run(
        orders=["O1,C1,paid", "O2,C1,paid"],
        payments=header + "\n".join([*payments, payments[0]]),
        refunds=header + "R1,O2,15,USD,completed,true\nR2,O2,1,USD,completed,",
        chargebacks=header + "K1,O2,6,USD,won_by_customer,true",
    )
    assert result.net_revenue == 70
    assert flags(result) == {("duplicate", "P1"), ("no_captured_payment", "R2")}
    assert (
        tieout.explain("R1", "books")[0].summary == "Deducted: the processor's own record shows that the money moved."
    )
