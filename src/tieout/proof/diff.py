"""What moved between two reconciliations: the totals, the customers, and the rows that moved them."""

import logging
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem
from tieout.proof.saved import has_reconciliation, open_run, records, run_folders
from tieout.revenue.files import METRIC_HEADER

log = logging.getLogger(__name__)

_SIDE = """
select *, case when source = 'payments' then counted_usd else -counted_usd end as net,
    row_number() over (partition by source, id order by disposition <> 'counted', order_id, usd, file, line) as nth
from (select *, case when disposition = 'counted' then usd else 0 end as counted_usd from {side}_ledger)
"""
_MOVED = """
select
    coalesce(later.source, earlier.source) as source,
    coalesce(later.id, earlier.id) as id,
    earlier.disposition as old_disposition,
    later.disposition as new_disposition,
    earlier.canonical_customer_id as old_customer,
    later.canonical_customer_id as new_customer,
    coalesce(earlier.net, 0) as old_usd,
    coalesce(later.net, 0) as new_usd,
    new_usd - old_usd as change_usd,
    coalesce(later.file, earlier.file) as file,
    coalesce(later.line, earlier.line) as line
from old_rows as earlier
full join new_rows as later on earlier.source = later.source and earlier.id = later.id and earlier.nth = later.nth
where old_usd <> new_usd or (new_usd <> 0 and old_customer <> new_customer)
"""
_CUSTOMERS = """
with changes as (
    select old_customer as canonical_customer_id, source, -old_usd as usd from moved where old_usd <> 0
    union all
    select new_customer, source, new_usd from moved where new_usd <> 0
),
movers as (
    select canonical_customer_id from changes group by canonical_customer_id, source having sum(usd) <> 0
),
names as (
    select canonical_customer_id, min_by(name, (alias_of is not null, age, file, line)) as name
    from (select *, 0 as age from new_customers union all select *, 1 from old_customers)
    semi join movers using (canonical_customer_id)
    group by all
),
nets as (
    select canonical_customer_id, sum(net * (1 - is_new)) as old_net_usd, sum(net * is_new) as new_net_usd
    from (select *, 0 as is_new from old_rows union all select *, 1 from new_rows)
    semi join movers using (canonical_customer_id)
    group by all
)
select *, new_net_usd - old_net_usd as change_usd from names inner join nets using (canonical_customer_id)
"""


@dataclass(frozen=True)
class DiffResult:
    """Customers and rows come largest change first. A row's USD is what it adds to net revenue."""

    totals: dict[str, dict[str, Decimal]]  # For each total: old, new and change.
    customers: list[dict[str, Any]]
    rows: list[dict[str, Any]]


def diff(old: str | Path, new: str | Path) -> DiffResult:
    """Compare the last reconciliations of two workspaces, closes or folders of outputs."""
    with open_duck() as engine:
        periods, sums = [], []
        for side, root in ("old", old), ("new", new):
            if not (folder := next(filter(has_reconciliation, run_folders(Path(root))), None)):
                raise InputError(Problem(str(root), "holds no reconciliation", "Run tieout reconcile on it first."))
            periods.append(open_run(engine, folder, ["ledger", "customers"], f"{side}_").details.get("period"))
            engine.create_table(f"{side}_rows", _SIDE.format(side=side))
            tables = (f"sum(counted_usd) filter (source = '{each}')" for each in ("payments", "refunds", "chargebacks"))
            figures = ", ".join(f"coalesce({each}, 0)" for each in (*tables, "sum(net)"))
            sums.append(engine.one_row(f"select {figures} from {side}_rows"))
        if periods[0] != periods[1]:
            log.warning("The two runs are for different periods.")
        engine.create_table("moved", _MOVED)
        engine.create_view("movers_named", _CUSTOMERS)
        row = "source, id, old_disposition, new_disposition, old_customer, new_customer, old_usd, new_usd, change_usd"
        customer = "canonical_customer_id, name, old_net_usd, new_net_usd, change_usd"
        return DiffResult(
            {
                name: {"old": before, "new": after, "change": after - before}
                for name, before, after in zip(METRIC_HEADER[4:8], *sums, strict=True)
            },
            records(engine, customer, "movers_named order by abs(change_usd) desc, canonical_customer_id"),
            records(engine, f"{row}, file, line", "moved order by abs(change_usd) desc, source, id, file, line"),
        )
