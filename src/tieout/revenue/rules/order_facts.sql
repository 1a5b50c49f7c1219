-- One row for each order: what its payments, refunds and chargebacks need to know of it.
select
    order_id,
    canonical_customer_id,
    amount,
    currency,
    nullif(customer_id, canonical_customer_id) as booked_as,
    coalesce(status = 'paid', false) as is_paid
from known_orders
where repeats is null
