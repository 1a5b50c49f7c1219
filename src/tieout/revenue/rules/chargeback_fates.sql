-- One row for each chargeback, with the first disposition that applies. Its size is deducted; a reversal gives it back.
select
    'chargebacks'::term as source,
    chargebacks.file,
    chargebacks.line,
    chargebacks.id,
    chargebacks.order_id,
    claimed_orders.canonical_customer_id,
    claimed_orders.booked_as,
    claimed_orders.order_place,
    claimed_orders.customer_place,
    chargebacks.status,
    chargebacks.day,
    case when chargebacks.is_reversal then -abs(chargebacks.amount) else abs(chargebacks.amount) end as amount,
    chargebacks.currency,
    chargebacks_repeats.repeats,
    cast(null as decimal(18, 4)) as order_amount,
    case
        when chargebacks_repeats.repeats is not null then 'repeated'::term
        when claimed_orders.order_id is null then 'orphan'::term
        when not claimed_orders.is_included then 'order_not_included'::term
        when chargebacks.status is null or chargebacks.status <> 'won_by_customer' then 'not_lost'::term
        else 'counted'::term
    end as disposition
from chargebacks
left join chargebacks_repeats on chargebacks.row_order = chargebacks_repeats.row_order
left join claimed_orders on chargebacks.order_id = claimed_orders.order_id
