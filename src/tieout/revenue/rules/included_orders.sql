-- One row for each included order: one that is paid and has a counted payment, in this period or another.
select
    order_id,
    canonical_customer_id,
    bool_or(disposition = 'counted') as is_in_period,
    sum(amount) <> max(order_amount) as is_unlike_its_amount
from ledger
where source = 'payments' and coalesce(disposition_in_own_period, disposition) = 'counted'
group by order_id, canonical_customer_id
