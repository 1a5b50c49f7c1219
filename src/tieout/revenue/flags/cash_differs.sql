-- Orders whose counted payments, all in the order's currency, add up to more or less than its amount: by how much.
with suspects as (
    select order_place
    from included_orders
    where gross is not null and is_unlike_its_amount
),

gaps as (
    select
        ledger.order_place,
        min(ledger.currency) as currency,
        sum(ledger.amount) - max(ledger.order_amount) as amount,
        min(ledger.usd_rate) filter (where ledger.disposition = 'counted') as usd_rate
    from ledger
    semi join suspects on ledger.order_place = suspects.order_place
    where ledger.source = 'payments' and coalesce(ledger.disposition_in_own_period, ledger.disposition) = 'counted'
    group by ledger.order_place
    having min(ledger.currency) = max(ledger.currency)
)

select
    'orders' as source,
    orders.file,
    orders.line,
    orders.id,
    orders.id as order_id,
    abs(gaps.amount) as amount,
    gaps.currency,
    round(cast(abs(gaps.amount) as decimal(19, 4)) * gaps.usd_rate, 2) as usd,
    case when gaps.amount < 0 then 'short' else 'over' end as detail
from orders
inner join gaps on orders.row_order = gaps.order_place
