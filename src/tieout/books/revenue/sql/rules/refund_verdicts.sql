-- One row for each refund, with the first disposition that applies.
-- A processor's record is deducted even when the payment that it gives back is unknown.
-- Stored as a view.
select
    refunds.*,
    orders.order_key,
    orders.owner_key,
    shared_ids.repeats,
    cast(null as decimal(18, 4)) as order_amount,
    case
        when shared_ids.repeats is not null then 'repeated'::term
        when orders.verdict is null then 'orphan'::term
        when orders.verdict = 'not_paid' then 'order_not_paid'::term
        when not (orders.has_captured_payment or refunds.is_processor_record) then 'no_captured_payment'::term
        when orders.verdict = 'unknown_customer' then 'unknown_customer'::term
        when refunds.status in ('failed', 'cancelled', 'rejected', 'voided', 'pending') then 'not_completed'::term
        else 'counted'::term
    end as disposition
from refunds
left join shared_ids on refunds.kind = shared_ids.subject and refunds.row_order = shared_ids.row_order
left join claimed_orders as orders on refunds.order_id = orders.order_id
