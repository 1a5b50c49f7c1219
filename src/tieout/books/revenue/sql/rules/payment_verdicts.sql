-- One row for each payment, with the first disposition that applies.
-- Stored as a view.
select
    payments.*,
    orders.order_key,
    orders.owner_key,
    duplicates.repeats,
    case when orders.currency is null or orders.currency = payments.currency then orders.amount end as order_amount,
    case
        when payments.status is null or payments.status <> 'captured' then 'not_captured'::term
        when duplicates.repeats is not null then 'duplicate'::term
        when orders.verdict is null then 'orphan'::term
        when orders.verdict = 'not_paid'::term then 'order_not_paid'::term
        when orders.verdict = 'unknown_customer'::term then 'unknown_customer'::term
        else 'counted'::term
    end as disposition
from payments
left join duplicates on payments.row_order = duplicates.row_order
left join order_verdicts as orders on payments.order_id = orders.order_id
