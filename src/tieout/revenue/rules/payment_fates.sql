-- One row for each payment, with the first disposition that applies.
select
    'payments' as source,
    payments.file,
    payments.line,
    payments.id,
    payments.order_id,
    order_facts.canonical_customer_id,
    order_facts.booked_as,
    payments.status,
    payments.day,
    payments.amount,
    payments.currency,
    matching_payments.repeats,
    case
        when order_facts.currency is null or order_facts.currency = payments.currency then order_facts.amount
    end as order_amount,
    case
        when payments.status is null or payments.status <> 'captured' then 'not_captured'
        when matching_payments.repeats is not null then 'duplicate'
        when order_facts.is_paid is null then 'orphan'
        when not order_facts.is_paid then 'order_not_paid'
        when order_facts.canonical_customer_id is null then 'unknown_customer'
        else 'counted'
    end as disposition
from payments
left join matching_payments on payments.place = matching_payments.place
left join order_facts on payments.order_id = order_facts.order_id
