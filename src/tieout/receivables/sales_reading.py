"""A workspace's invoices, with its receipts allocated to them. `close`, `match` and `bill` all start here."""

from collections.abc import Iterator, Sequence

from tieout.cash.all_sources import AllSources
from tieout.cash.balances import read_accounts
from tieout.engines.sql import literal
from tieout.ledger.cash_kinds import BANK_LINE
from tieout.ledger.kinds import PAYMENT
from tieout.ledger.period import Span
from tieout.receivables.decisions import decisions_on_receivables, note_what_applied
from tieout.receivables.invoice_reading import read_invoices
from tieout.receivables.receipts.numbers import Clarity, InvoiceNumbers
from tieout.receivables.records import Invoice, Receipt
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
    where source_movements.status in ('captured', 'completed') and not source_movements.is_reversal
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
    receipts = list(_bank_lines(sources, invoices))
    if invoices:
        receipts += [Receipt(*row) for row in sources.intake.engine.rows(_OF_PROCESSORS)]
    decisions = decisions_on_receivables(sources.decisions, [each.number for each in invoices])
    ledger = build_sales_ledger(invoices, receipts, _statement_days(sources), decisions)
    note_what_applied(sources.decisions, ledger.used_decisions, ledger.why_not_used)
    return ledger


def _bank_lines(sources: AllSources, invoices: Sequence[Invoice]) -> Iterator[Receipt]:
    """A line from a processor is a payout, even with none to pair it with. But a processor may be a customer too."""
    from_processors = {(each.account, each.id) for each in sources.pairing.unpaired if each.named_processors}
    numbers = InvoiceNumbers(invoices if from_processors else ())
    for line in [Receipt(*row) for row in sources.intake.engine.rows(_BANK_LINES)]:
        if line.identity not in from_processors or any(
            each.clarity is Clarity.CLEAR for each in numbers.mentioned_in(line.words, line.day.year)
        ):
            yield line


def _statement_days(sources: AllSources) -> Span | None:
    accounts = read_accounts(sources.intake.engine, sources.intake.statements, sources.period)
    banks = [each for each in accounts if each.is_bank]
    days = [day for each in banks for span in each.covered_days for day in span]
    days += [day for each in banks for day in each.movements.days]
    return Span(min(days), max(days)) if days else None
