-- One row for each order that a refund or a chargeback names.
-- It is included when it is paid and has a counted payment: its first captured one, if its customer is known.
with claims as materialized (
    select order_id from refunds
    union
    select order_id from chargebacks
),

with_cash as (
    select distinct payments.order_id
    from payments
    semi join claims on payments.order_id = claims.order_id
    where payments.status = 'captured'
)

select
    order_facts.order_id,
    order_facts.canonical_customer_id,
    order_facts.booked_as,
    order_facts.is_paid,
    with_cash.order_id is not null as has_captured_payment,
    order_facts.is_paid
    and with_cash.order_id is not null
    and order_facts.canonical_customer_id is not null as is_included
from order_facts
semi join claims on order_facts.order_id = claims.order_id
left join with_cash on order_facts.order_id = with_cash.order_id
