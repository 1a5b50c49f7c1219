-- Rows whose status is a word that tieout does not know. They are not counted, except refunds: those are deducted.
select
    ledger.source,
    ledger.file,
    ledger.line,
    ledger.id,
    ledger.order_id,
    ledger.amount,
    ledger.currency,
    ledger.usd,
    unfamiliar.word as detail
from ledger
inner join unfamiliar on ledger.source = unfamiliar.source and coalesce(ledger.status, '(blank)') = unfamiliar.word
where $has_unfamiliar and ledger.disposition <> 'outside_period'
union all
select
    unfamiliar.source,
    period_orders.file,
    period_orders.line,
    period_orders.id,
    period_orders.id as order_id,
    period_orders.amount,
    period_orders.currency,
    cast(null as decimal(18, 2)) as usd,
    unfamiliar.word as detail
from period_orders
inner join unfamiliar
    on unfamiliar.source = 'orders' and coalesce(period_orders.status::varchar, '(blank)') = unfamiliar.word
where $has_unfamiliar
