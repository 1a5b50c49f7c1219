-- One row for each order that has several counted payments, in this period or others, or one that is not its amount.
with counted as not materialized (
    select
        *,
        short_hash(order_key) as fingerprint
    from ledger_payments
    where disposition = 'counted'
)

select
    order_key,
    max(customer_key) as customer_key,
    count(case when is_in_period then 1 end) as payments_in_period,
    sum(shown_amount) <> max(order_amount) as is_unlike_its_amount
from counted
where
    shown_amount <> order_amount
    or fingerprint in (select shared.fingerprint from repeated_fingerprints('counted') as shared)
group by order_key
having count(*) > 1 or is_unlike_its_amount
