"""A broken rule is caught, and nothing is published."""

import pytest
from support import case, contents

import tieout
from tieout.revenue import ledger


@pytest.mark.parametrize(
    ("rule", "broken", "complaint"),
    [
        ("payment_fates", "select * from ({}) where id <> 'P5007'", "payments in USD: rows"),
        ("refund_fates", "select r.* from ({}) as r, range(2)", "refunds in EUR: rows"),
        ("payment_fates", "select * replace (if(line = 2, 3, line) as line) from ({})", "line_sum"),
        ("chargeback_fates", "select * replace (-amount as amount) from ({})", "chargebacks in EUR: amount"),
        ("refund_fates", "select * replace ('lost' as disposition) from ({})", "unknown disposition"),
        ("day_rates", "select * replace (usd_rate + 0.01 as usd_rate) from ({})", "exact_usd"),
        ("ledger", "select * replace (usd + 0.01 as usd) from ({})", "than rounding"),
        ("customer_metrics", "select * from ({}) where segment <> 'dormant'", "customer_metrics: count"),
        ("customer_metrics", "select * replace (gross_revenue_usd as net_revenue_usd) from ({})", "net_revenue"),
        ("region_summary", "select * from ({}) where region <> 'West'", "region_summary"),
    ],
)
def test_a_broken_rule_publishes_nothing(monkeypatch, rule, broken, complaint):
    root, read_sql = case("core"), ledger.read_sql
    tieout.reconcile(root)
    before = contents(root / "out")
    wrappers = {f"rules/{rule}": broken}
    monkeypatch.setattr(
        ledger, "read_sql", lambda path, values: wrappers.get(path, "{}").format(read_sql(path, values))
    )
    with pytest.raises(tieout.RunError, match="do not tie out") as caught:
        tieout.reconcile(root)
    assert complaint in str(caught.value)
    assert caught.value.exit_code == 1
    assert contents(root / "out") == before
