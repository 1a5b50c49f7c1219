"""A reconciliation that stops early: when its tables are read, or when its rules have run and been checked."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from support import workspace

from tieout.engines.duck import open_duck
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.model.period import read_period
from tieout.money import reporting_in
from tieout.reading.folders import LocalFolder
from tieout.reading.local import LocalFiles
from tieout.reconciliation.run import build_unpublished
from tieout.settings import load_settings
from tieout.sources.company import company_currency
from tieout.sources.tables.source import load_tables
from tieout.workspace import Workspace

RELATIONS = "movements_as_read", "customers", "rates"


@dataclass
class Read:
    tables: dict
    readings: list
    warnings: list

    def rows(self, columns, table="movements_as_read", **having):
        """The cells of those columns, which have commas between them, in the files' order."""
        rows = [row for row in self.tables[table] if having.items() <= row.items()]
        return [tuple(row[name.strip()] for name in columns.split(",")) for row in rows]

    @property
    def captured(self):
        """The sum of the captured payments, which must all be in dollars."""
        rows = self.rows("amount, currency", kind="payments", status="captured")
        assert {currency for _, currency in rows} <= {"USD"}
        return sum(amount for amount, _ in rows)


@dataclass
class Figures:
    """Those of a ReconcileResult, under the same names."""

    gross_revenue: Decimal
    refund_amount: Decimal
    chargeback_amount: Decimal
    net_revenue: Decimal
    customer_count: int
    warnings: list


def read_workspace(root="books", *, has_period=False):
    settings, _ = load_settings(Path(root), None)
    with reporting_in(company_currency(settings)), open_duck() as engine:
        folder, open_parts = LocalFolder(Path(root, "in")), LocalFiles(engine).open_parts
        loaded = load_tables(engine, folder, open_parts, settings, has_period=has_period)
        tables = {
            name: [row for (row,) in engine.rows(f"select {name} from {name} order by file, line")]
            for name in RELATIONS
        }
    return Read(tables, loaded.readings, list(loaded.inputs.warnings))


def read(*, has_period=False, **tables):
    """Read a `workspace` of those tables."""
    return read_workspace(workspace(**tables), has_period=has_period)


def figures_of(root="books", period=None):
    """What `reconcile` would report, with no outputs written."""
    space = Workspace(root, None, None, None)
    days = read_period(period, None, None, space.settings.timezone)
    with reporting_in(company_currency(space.settings)), open_duck() as engine:
        ledger, _ = build_unpublished(space, engine, days)
        (customer_count,) = engine.one_row("select count(*) from customer_totals")
    money = *(ledger.totals[kind] for kind in (PAYMENT, REFUND, CHARGEBACK)), ledger.net_revenue
    return Figures(*map(ledger.currency.rounded, money), customer_count, ledger.warnings)


def figures(period=None, **tables):
    return figures_of(workspace(**tables), period)
