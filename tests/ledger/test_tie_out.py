"""Every check can fail: one row is broken in a step, the check names it, and nothing is published."""

from dataclasses import replace

import pytest
from support import contents, workspace

import tieout
from tieout.books import runner as steps


def change(column, to, where):
    return f"select * replace (case when {where} then {to} else {column} end as {column}) from ({{}})"


MOVED_CASH = """
select * replace (
    gross_revenue + case canonical_customer_id when 'C001' then 5 when 'C002' then -5 else 0 end as gross_revenue,
    net_revenue + case canonical_customer_id when 'C001' then 5 when 'C002' then -5 else 0 end as net_revenue
) from ({})
"""
ANOTHER_OWNER = "(select owner_key from owners where customer_id = 'C002')"
FAULTS = [
    ("amounts_as_read", "from ({}) where kind <> 'refunds' or currency <> 'EUR'", "rows_loaded: rows of refunds"),
    ("payment_verdicts", "from ({}) where id <> 'P5007'", "rows_in_ledger: payments in USD"),
    ("refund_verdicts", "select r.* from ({}) as r, range(2)", "rows_in_ledger: refunds in EUR"),
    ("payment_verdicts", change("line", "3", "line = 2"), "rows_in_ledger: payments in USD"),
    ("chargeback_verdicts", change("amount", "-amount", "id = 'CB7001'"), "rows_in_ledger: chargebacks in EUR"),
    ("movements", change("amount", "-amount", "id = 'CB7001'"), "rows_in_ledger: chargebacks in EUR"),
    ("refund_verdicts", change("disposition", "'not_lost'", "line = 2"), "dispositions: a disposition of refunds"),
    ("conversion", change("rate", "rate + 0.000000000001", "id = 'CB7001'"), "rates_applied: the rate of EUR"),
    ("conversion", change("value", "value + 0.01", "id = 'P5001'"), "rounding: the value of payments.csv:2"),
    ("conversion", change("value", "null", "id = 'P5001'"), "rounding: the value of payments.csv:2"),
    ("aliases", change("canonical_customer_id", "'C002'", "alias_id = 'C006'"), "alias_targets: the canonical cus"),
    ("customer_rows", change("canonical_customer_id", "'C002'", "customer_id = 'C006'"), "each_customer: customer C00"),
    ("customer_totals", "from ({}) where segment <> 'dormant'", "each_customer: customer C00"),
    ("customer_totals", "select c.* from ({}) as c, range(2)", "repeated"),
    ("customer_totals", change("net_revenue", "gross_revenue", "true"), "grand_totals: net revenue"),
    ("customer_totals", MOVED_CASH, "each_customer: customer C001"),
    ("payment_verdicts", change("owner_key", ANOTHER_OWNER, "id = 'P5001'"), "each_customer: customer C001"),
    ("order_verdicts", change("owner_key", ANOTHER_OWNER, "order_id = 'O1001'"), "each_customer: customer C002"),
    ("distinct_orders", change("customer_id", "'C002'", "id = 'O1001'"), "each_customer: customer C001"),
    ("customer_totals", change("order_count", "order_count + 7", "true"), "order_counts: the orders of C001"),
    ("canonical_customers", change("region", "'Mars'", "line = 3"), "customer_regions: the region of C002"),
    ("region_totals", "from ({}) where region <> 'West'", "each_region: region West"),
    ("region_totals", change("net_revenue", "net_revenue + 0.01", "region = 'West'"), "each_region: region West"),
]


@pytest.fixture
def break_step(monkeypatch):
    def wrap(name, wrapper):
        sound = steps.read_steps()
        broken = replace(sound[name], text=wrapper.format(sound[name].text))
        monkeypatch.setattr(steps, "read_steps", lambda: sound | {name: broken})

    return wrap


@pytest.mark.parametrize(("step", "wrapper", "complaint"), FAULTS)
def test_a_broken_step_publishes_nothing(core, break_step, step, wrapper, complaint):
    before = contents(core / "out")
    break_step(step, wrapper)
    with pytest.raises(tieout.RunError, match="do not tie out") as caught:
        tieout.reconcile(core)
    assert complaint in str(caught.value)
    assert caught.value.exit_code == 1
    assert contents(core / "out") == before


def test_each_check_has_a_fault_that_it_catches():
    checks = {step.name for step in steps.read_steps().values() if step.layer == "checks"}
    assert checks <= {complaint.partition(":")[0] for _, _, complaint in FAULTS}


def test_one_wrong_row_cannot_pass_as_the_rounding_of_many(break_step):
    root = workspace(payments=[f"P{n},O1,{n}.00,USD,captured" for n in range(20_000)])
    break_step("conversion", change("value", "value + 99", "id = 'P7'"))
    with pytest.raises(tieout.RunError, match=r"payments\.csv:9 should be 7\.0+, and is 106\.00"):
        tieout.reconcile(root)


def test_half_a_cent_must_round_away_from_zero(break_step):
    break_step("conversion", change("value", "value - 0.01", "true"))
    with pytest.raises(tieout.RunError, match=r"should be 2\.6750+, and is 2\.67$"):
        tieout.reconcile(workspace(payments=["P1,O1,2.675,USD,captured"]))


@pytest.mark.parametrize(("column", "to"), [("amount", "amount + 99"), ("currency", "'JPY'")])
def test_a_wrong_choice_of_the_settled_amount_publishes_nothing(break_step, column, to):
    header = "id,order_id,amount,currency,status,processor_settled_amount,processor_settled_currency"
    root = workspace(payments=f"{header}\nP1,O1,400,AED,captured,100,EUR\nP2,O1,5,JPY,failed,,")
    assert tieout.reconcile(root).gross_revenue == 110
    break_step("settled_movements", change(column, to, "true"))
    with pytest.raises(tieout.RunError, match="rows_in_ledger: payments in EUR"):
        tieout.reconcile(root)
