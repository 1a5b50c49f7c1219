-- One row for each movement on a placement's order that the ledger counted, or that was cash and was set aside.
-- A lost chargeback reduces what was collected. A refund is shown apart.
with cash as (
    select *, 'collected' as heading from ledger_payments
    where disposition = 'counted'
    union all
    select *, 'collected' as heading from ledger_chargebacks
    where disposition = 'counted'
    union all
    select *, 'refunded' as heading from ledger_refunds
    where disposition = 'counted'
    union all
    select *, 'set_aside' as heading from uncounted_payments
)

select
    invoices.placement,
    cash.heading,
    case when cash.heading = 'refunded' then cash.shown_amount else cash.amount end as amount,
    cash.currency,
    cash.day,
    cash.file || ':' || cash.line as location,
    case when cash.heading = 'refunded' then cash.shown_value else cash.value end as value
from cash
inner join invoices on cash.order_id = invoices.order_id
order by cash.file, cash.line
