-- One row for each movement or order whose status is a word that tieout does not know.
-- It is not counted, except that a refund is still deducted.
with unfamiliar as (
    select *
    from statuses_as_read
    where not is_familiar
)

select
    unfamiliar.subject,
    ledger.file,
    ledger.line,
    ledger.id,
    ledger.order_id,
    ledger.shown_amount as amount,
    ledger.currency,
    ledger.shown_value as value,
    unfamiliar.word as detail
from ledger
inner join unfamiliar on ledger.kind = unfamiliar.subject and coalesce(ledger.status, '(blank)') = unfamiliar.word
where ledger.is_in_period
union all
select
    unfamiliar.subject,
    period_orders.file,
    period_orders.line,
    period_orders.id,
    period_orders.id as order_id,
    period_orders.amount,
    period_orders.currency,
    null as value,
    unfamiliar.word as detail
from period_orders
inner join unfamiliar
    on unfamiliar.subject = 'orders' and coalesce(cast(period_orders.status as varchar), '(blank)') = unfamiliar.word
