-- One row for each refund, with the first disposition that applies. Its size is deducted; a reversal gives it back.
select
    'refunds'::term as source,
    refunds.file,
    refunds.line,
    refunds.id,
    refunds.order_id,
    claimed_orders.canonical_customer_id,
    claimed_orders.booked_as,
    claimed_orders.order_place,
    claimed_orders.customer_place,
    refunds.status,
    refunds.day,
    case when refunds.is_reversal then -abs(refunds.amount) else abs(refunds.amount) end as amount,
    refunds.currency,
    refunds_repeats.repeats,
    cast(null as decimal(18, 4)) as order_amount,
    case
        when refunds_repeats.repeats is not null then 'repeated'::term
        when claimed_orders.order_id is null then 'orphan'::term
        when not claimed_orders.is_paid then 'order_not_paid'::term
        when not claimed_orders.has_captured_payment then 'no_captured_payment'::term
        when claimed_orders.canonical_customer_id is null then 'unknown_customer'::term
        when refunds.status in ('failed', 'cancelled', 'rejected', 'voided', 'pending') then 'not_completed'::term
        else 'counted'::term
    end as disposition
from refunds
left join refunds_repeats on refunds.row_order = refunds_repeats.row_order
left join claimed_orders on refunds.order_id = claimed_orders.order_id
