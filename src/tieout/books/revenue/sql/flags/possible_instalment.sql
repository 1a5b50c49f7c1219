-- One row for each duplicate that looks like an equal instalment: it is on another day, or with it the order's cash
-- equals its amount.
with suspects as (
    select *
    from uncounted_payments
    where disposition = 'duplicate' and canonical_customer_id is not null
),

paid_in_full as (
    select
        payments.order_key,
        payments.currency
    from ledger_payments as payments
    semi join suspects on payments.order_key = suspects.order_key
    where payments.status = 'captured'
    group by payments.order_key, payments.currency
    having sum(payments.amount) = max(payments.order_amount)
)

select
    suspects.*,
    suspects.repeats as detail
from suspects
inner join duplicates on suspects.file = duplicates.file and suspects.line = duplicates.line
left join paid_in_full on suspects.order_key = paid_in_full.order_key and suspects.currency = paid_in_full.currency
where duplicates.is_on_another_day or paid_in_full.order_key is not null
