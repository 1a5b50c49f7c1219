"""A workspace's invoices, with its receipts allocated to them. `close`, `match` and `bill` all start here."""

from tieout.cash.all_sources import AllSources
from tieout.cash.balances import read_accounts
from tieout.engines.sql import literal
from tieout.ledger.cash_kinds import BANK_LINE
from tieout.ledger.kinds import PAYMENT
from tieout.ledger.period import Span
from tieout.receivables.customers_lines import CustomersLines
from tieout.receivables.decisions import decisions_on_receivables, note_what_applied
from tieout.receivables.invoice_reading import read_invoices
from tieout.receivables.records import Receipt
from tieout.receivables.sales_ledger import SalesLedger, build_sales_ledger

_BANK_LINES = f"""
select
    account, id, account_day, amount, currency, coalesce(party, ''), coalesce(party_account, ''), coalesce(text, ''),
    coalesce(reference, ''), coalesce(is_reversal, false), null, file || ':' || line
from cash
anti join pairs using (kind, account, id)
where kind = {literal(BANK_LINE.name)} and amount <> 0
"""
# A shop has far more payments than Python should see, so SQL keeps the sales whose words have an invoice's digits.
# Each is in the currency that was charged, as its invoice is.
_OF_PROCESSORS = f"""
with worded as not materialized (
    select source_movements.*, cash.party, cash.text, cash.reference
    from source_movements
    inner join cash using (kind, file, line)
    where source_movements.status in ('captured', 'completed', 'won_by_customer') and not source_movements.is_reversal
),
quoted as (
    select order_id, unnest(regexp_extract_all(concat_ws(' ', text, reference), '[0-9]+')) as digits
    from worded
    where kind = {literal(PAYMENT.name)}
),
of_invoices as (
    select unnest([regexp_extract(number, '([0-9]+)[^0-9]*$', 1), regexp_replace(number, '[^0-9]', '', 'g')]) as digits
    from source_invoices
)
select
    account, concat_ws(' ', kind, id), company_day(date), if(kind = {literal(PAYMENT.name)}, amount, -amount), currency,
    coalesce(party, ''), '', coalesce(text, ''), coalesce(reference, ''), false, order_id, file || ':' || line
from worded
semi join (
    from quoted semi join of_invoices on ltrim(quoted.digits, '0') = ltrim(of_invoices.digits, '0')
) using (order_id)
where amount > 0
"""


def read_sales_ledger(sources: AllSources) -> SalesLedger:
    """It covers all dates, whatever the period. The decisions that it acts on are noted in `sources.decisions`."""
    invoices = read_invoices(sources.intake)
    receipts = _bank_lines(sources)
    if invoices:
        receipts += [Receipt(*row) for row in sources.intake.engine.rows(_OF_PROCESSORS)]
    decisions = decisions_on_receivables(sources.decisions, [each.number for each in invoices])
    sales = build_sales_ledger(invoices, receipts, _statement_days(sources), decisions)
    note_what_applied(sources.decisions, sales.used_decisions, sales.why_not_used)
    return sales


def _bank_lines(sources: AllSources) -> list[Receipt]:
    """A line from a processor is a payout, even with none to pair it with. But a customer may have such a name too."""
    of_customers = CustomersLines(sources.intake, sources.decisions)
    payouts = {
        (line.account, line.id)
        for line in sources.pairing.unpaired
        if line.named_processors and line not in of_customers
    }
    lines = (Receipt(*row) for row in sources.intake.engine.rows(_BANK_LINES))
    return [line for line in lines if line.identity not in payouts]


def _statement_days(sources: AllSources) -> Span | None:
    accounts = read_accounts(sources.intake.engine, sources.intake.statements, sources.period)
    banks = [each for each in accounts if each.is_bank]
    days = [day for each in banks for span in each.covered_days for day in span]
    days += [day for each in banks for day in each.movements.days]
    return Span(min(days), max(days)) if days else None
