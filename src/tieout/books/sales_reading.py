"""A workspace's invoices, with its receipts allocated to them. `close`, `match` and `bill` all start here."""

from dataclasses import replace
from datetime import date
from itertools import chain

from tieout.books.accounts import read_accounts
from tieout.books.all_sources import AllSources
from tieout.matching.customers_lines import CustomersLines
from tieout.matching.decisions import decisions_on_receivables, note_what_applied
from tieout.matching.invoice_reading import read_advances, read_invoices, read_own_customers
from tieout.matching.sales_ledger import SalesLedger, build_sales_ledger
from tieout.model.links import Receipt
from tieout.model.period import Span


def read_sales_ledger(sources: AllSources) -> SalesLedger:
    """It covers all dates, whatever the period. The decisions that it acts on are noted in `sources.decisions`."""
    invoices = read_invoices(sources.intake)
    receipts = _possible_receipts(sources)
    decisions = decisions_on_receivables(sources.decisions, [invoice.number for invoice in invoices])
    decisions = replace(decisions, takings_are_invoiced=sources.space.settings.close.takings == "invoiced")
    needs_names = (invoices or decisions.same_customer) and sources.table_readings
    own_customers = read_own_customers(sources.intake.engine) if needs_names else []
    advances = read_advances(sources.intake.engine) if invoices else []
    spans = _days_of_each_bank(sources)
    statement_days = Span(min(spans).first, max(span.last for span in spans)) if spans else None
    start = sources.start, max(spans).first if spans else date.max
    sales = build_sales_ledger(invoices, receipts, statement_days, decisions, own_customers, advances, *start)
    note_what_applied(sources.decisions, sales.used_decisions, sales.why_not_used)
    return sales


def _possible_receipts(sources: AllSources) -> list[Receipt]:
    """A line from a processor is a payout, even with none to pair it with. But a customer may have such a name too."""
    of_customers = CustomersLines(sources.intake, sources.decisions)
    unexplained = {
        (line.account, line.id)
        for line in sources.pairing.unpaired
        if not line.named_processors or line in of_customers
    }
    rows = (Receipt(*row) for row in sources.intake.engine.rows(sources.runner.query("possible_receipts")))
    return [row for row in rows if row.identity in unexplained or not row.is_at_bank]


def _days_of_each_bank(sources: AllSources) -> list[Span]:
    """The first and the last that its statements speak of."""
    accounts = read_accounts(sources)
    banks = (account for account in accounts if account.is_bank)
    days = ([*chain.from_iterable(bank.covered_days), *bank.movements.days] for bank in banks)
    return [Span(min(its_days), max(its_days)) for its_days in days if its_days]
