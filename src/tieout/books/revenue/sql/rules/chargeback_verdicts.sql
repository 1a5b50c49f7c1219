-- One row for each chargeback, with the first disposition that applies.
-- A processor's record is deducted even when the payment that it takes back is unknown.
-- Stored as a view.
select
    chargebacks.*,
    orders.order_key,
    orders.owner_key,
    shared_ids.repeats,
    cast(null as decimal(18, 4)) as order_amount,
    case
        when shared_ids.repeats is not null then 'repeated'::term
        when orders.verdict is null then 'orphan'::term
        when orders.verdict <> 'eligible' then 'order_not_included'::term
        when not (orders.has_captured_payment or chargebacks.is_processor_record) then 'order_not_included'::term
        when chargebacks.status is null or chargebacks.status <> 'won_by_customer' then 'not_lost'::term
        else 'counted'::term
    end as disposition
from chargebacks
left join shared_ids on chargebacks.kind = shared_ids.subject and chargebacks.row_order = shared_ids.row_order
left join claimed_orders as orders on chargebacks.order_id = orders.order_id
