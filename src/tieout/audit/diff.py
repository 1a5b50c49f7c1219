"""What moved between two runs: the totals, the customers, and the rows that moved them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from tieout import progress
from tieout.audit.saved import SavedRun, has_reconciliation, named, run_folders, stream_records
from tieout.audit.saved_close import SavedClose, closes_in, has_close
from tieout.engines.duck import Duck, open_duck
from tieout.errors import InputError, Problem
from tieout.model.kinds import KINDS, SHOWN_DISPOSITION
from tieout.money import ZERO, total

log = logging.getLogger(__name__)

# Rows that share an id are paired in this order.
_SIDE = f"""
select
    kind, id, canonical_customer_id, file, line,
    {SHOWN_DISPOSITION} as shown_disposition,
    case when shown_disposition = 'counted' then value else 0 end as net,
    row_number() over (
        partition by kind, id order by shown_disposition <> 'counted', order_id, shown_value, file, line
    ) as nth
from ledger
"""
_MOVED = """
select
    coalesce(later.kind, earlier.kind) as kind,
    coalesce(later.id, earlier.id) as id,
    earlier.shown_disposition as old_disposition,
    later.shown_disposition as new_disposition,
    earlier.canonical_customer_id as old_customer,
    later.canonical_customer_id as new_customer,
    coalesce(earlier.net, 0) as old_value,
    coalesce(later.net, 0) as new_value,
    new_value - old_value as change_value,
    coalesce(later.file, earlier.file) as file,
    coalesce(later.line, earlier.line) as line
from old_rows as earlier
full join new_rows as later on earlier.kind = later.kind and earlier.id = later.id and earlier.nth = later.nth
where old_value <> new_value or (new_value <> 0 and old_customer <> new_customer)
"""
_CUSTOMERS = """
with changes as (
    select old_customer as canonical_customer_id, kind, -old_value as value from moved where old_value <> 0
    union all
    select new_customer, kind, new_value from moved where new_value <> 0
),
movers as (
    select canonical_customer_id from changes group by canonical_customer_id, kind having sum(value) <> 0
),
names as (
    select canonical_customer_id, min_by(name, (alias_of is not null, age, file, line)) as name
    from (select *, 0 as age from new_customers union all select *, 1 from old_customers)
    semi join movers using (canonical_customer_id)
    group by all
),
nets as (
    select canonical_customer_id, sum(net * (1 - is_new)) as old_net_value, sum(net * is_new) as new_net_value
    from (select *, 0 as is_new from old_rows union all select *, 1 from new_rows)
    semi join movers using (canonical_customer_id)
    group by all
)
select *, new_net_value - old_net_value as change_value from names inner join nets using (canonical_customer_id)
"""


@dataclass(frozen=True)
class DiffResult:
    """What moved between two runs, largest change first. A row's figure is what it adds to net revenue."""

    totals: dict[str, dict[str, Decimal]]  # For each total: old, new and change.
    customers: list[dict[str, Any]]
    rows: list[dict[str, Any]]
    customer_count: int  # How many moved, listed or not.
    row_count: int


@dataclass(frozen=True)
class Comparison:
    """A DiffResult for more rows than memory holds. Read the one list to its end before starting the other."""

    totals: dict[str, dict[str, Decimal]]
    customers: Iterator[dict[str, Any]]
    rows: Iterator[dict[str, Any]]
    customer_count: int
    row_count: int


def diff(old: str | Path, new: str | Path, *, limit: int | None = None) -> DiffResult:
    """Compare the revenue in the last runs of two workspaces, closes or folders of outputs.

    With `limit`, only so many of the customers and of the rows are listed. Each one listed takes about a kilobyte.
    """
    with comparing(old, new, limit) as moved:
        return DiffResult(moved.totals, list(moved.customers), list(moved.rows), moved.customer_count, moved.row_count)


@contextmanager
def comparing(old: str | Path, new: str | Path, limit: int | None = None) -> Iterator[Comparison]:
    if limit is not None and limit < 0:
        raise InputError(Problem("limit", f"{limit} is below zero", "Leave it out to list all."))
    earlier = _saved_run(Path(old), like=None)
    later = _saved_run(Path(new), like=earlier)
    if earlier.currency != later.currency:
        found = f"is in {later.currency.code} and {old} is in {earlier.currency.code}, so they cannot be compared"
        raise InputError(Problem(str(new), found, "Reconcile both with the same currency under [company]."))
    if earlier.manifest.details.get("period") != later.manifest.details.get("period"):
        log.warning("The two runs are for different periods.")
    column = later.currency.column
    with open_duck() as engine:
        progress.report("Reading the two runs", 0, 2)
        before, after = _open_side(engine, "old", earlier), _open_side(engine, "new", later)
        totals = {
            column(name): {"old": before[name], "new": after[name], "change": after[name] - before[name]}
            for name in after
        }
        progress.report("Comparing their rows", 1, 2)
        _set_aside(engine, "moved", _MOVED)
        _set_aside(engine, "moved_customers", _CUSTOMERS)
        customer = named("canonical_customer_id name")
        customer |= {column(name): f"{name}_value" for name in ("old_net", "new_net", "change")}
        row = {"source": "kind"} | named("id old_disposition new_disposition old_customer new_customer")
        row |= {column(name): f"{name}_value" for name in ("old", "new", "change")} | named("file line")
        first = "" if limit is None else f"limit {int(limit)}"
        yield Comparison(
            totals,
            stream_records(
                engine, customer, f"moved_customers order by abs(change_value) desc, canonical_customer_id {first}"
            ),
            stream_records(engine, row, f"moved order by abs(change_value) desc, kind, id, file, line {first}"),
            *engine.one_row("select (select count(*) from moved_customers), (select count(*) from moved)"),
        )


def _saved_run(root: Path, like: SavedRun | None) -> SavedRun:
    """Open a folder's run. Of several, that is the latest with the job and period of the other side."""
    runs = [SavedRun(folder) for folder in run_folders(root) if has_reconciliation(folder)]
    runs += [SavedClose(folder) for folder in closes_in(root) if not (like and folder.samefile(like.folder))]
    if not runs and has_close(root):
        return SavedClose(root)
    if not runs:
        raise InputError(Problem(str(root), "holds no reconciliation", "Run tieout reconcile or close on it first."))
    if like:
        period = like.manifest.details.get("period")
        runs.sort(key=lambda run: (run.job != like.job, run.manifest.details.get("period") != period))
    return runs[0]


def _set_aside(engine: Duck, name: str, query: str) -> None:
    """Keep a query's rows on disk, where they take a tenth of what they do in a table."""
    engine.write_parquet(name, query, engine.scratch_file())


def _open_side(engine: Duck, side: str, run: SavedRun) -> dict[str, Decimal]:
    """Make `<side>_rows` and `<side>_customers`. Gives the run's totals."""
    revenue_kinds = run.runner(engine).values["revenue_kinds"]
    _set_aside(engine, f"{side}_rows", f"{_SIDE} where kind in {revenue_kinds}")
    engine.create_view(f"{side}_customers", run.file("customers_file"))
    nets: dict[str, Decimal] = dict(engine.rows(f"select kind, sum(net) from {side}_rows group by kind"))
    totals = {
        kind.total_column: run.currency.rounded(kind.sign * nets.get(name, ZERO))
        for name, kind in KINDS.items()
        if kind.total_column
    }
    return totals | {"net_revenue": run.currency.rounded(total(nets.values()))}
