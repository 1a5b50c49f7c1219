"""The files that programs read: customer metrics, regions, the audit's lists, and the exceptions."""

from collections.abc import Iterator
from pathlib import Path

from tieout.engines import Engine
from tieout.json_writer import write_json
from tieout.reports.csv import amount_cell, number_cell, text_cell, write_csv
from tieout.revenue.files import AUDIT, EXCEPTION_HEADER, EXCEPTIONS, METRIC_HEADER, METRICS, REGIONS

EXCEPTION_ORDER = "kind, source, file, line"
EXCEPTION_REASON = "reason || coalesce(' (' || detail || ')', '') || '.'"

_AUDITED = "select id from audited where source ="
_AUDIT = {
    "duplicate_payment_ids": f"{_AUDITED} 'payments' and disposition = 'duplicate'",
    "orphan_payment_ids": f"{_AUDITED} 'payments' and disposition = 'orphan'",
    "refund_anomaly_ids": f"{_AUDITED} 'refunds' and disposition not in ('repeated', 'not_completed')",
    "included_chargeback_ids": f"{_AUDITED} 'chargebacks' and disposition = 'counted'",
    "excluded_chargeback_ids": f"{_AUDITED} 'chargebacks' and disposition not in ('repeated', 'counted')",
    "alias_customer_ids": "select alias_id as id from aliases",
}


def write_contract(engine: Engine, folder: Path) -> None:
    metrics = {name: text_cell(name) if name in METRIC_HEADER[:3] else number_cell(name) for name in METRIC_HEADER}
    write_csv(engine, folder / METRICS, metrics, "customer_metrics order by canonical_customer_id")

    keys = ("canonical_customer_count", "gross_revenue_usd", "net_revenue_usd")
    regions = engine.rows(f"select region, {', '.join(keys)} from region_summary order by region")
    summary = {region: dict(zip(keys, figures, strict=True)) for region, *figures in regions}
    write_json(folder / REGIONS, summary)

    write_json(folder / AUDIT, {key: _distinct_ids(engine, query) for key, query in _AUDIT.items()})

    exceptions = {name: text_cell(name) for name in EXCEPTION_HEADER} | {"reason": text_cell("why")}
    exceptions |= {"line": number_cell("line"), "amount": amount_cell("amount"), "usd": number_cell("usd")}
    rows = f"(select *, {EXCEPTION_REASON} as why from exceptions) as worded order by {EXCEPTION_ORDER}"
    write_csv(engine, folder / EXCEPTIONS, exceptions, rows)


def _distinct_ids(engine: Engine, query: str) -> Iterator[str]:
    for (id_,) in engine.rows(f"select distinct id from ({query}) as listed order by id"):
        yield id_
