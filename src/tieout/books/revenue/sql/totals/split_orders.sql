-- One row for each order that has several counted payments, in this period or others.
with counted as not materialized (
    select
        *,
        short_hash(order_key) as fingerprint
    from ledger_payments
    where disposition = 'counted'
)

select
    counted.order_key,
    max(counted.customer_key) as customer_key,
    count(case when counted.is_in_period then 1 end) as payments_in_period,
    sum(counted.shown_amount) <> max(counted.order_amount) as is_unlike_its_amount
from counted
semi join repeated_fingerprints('counted') as shared on counted.fingerprint = shared.fingerprint
group by counted.order_key
having count(*) > 1
