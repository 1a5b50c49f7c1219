-- Duplicates that look like equal instalments: their dates differ, or with them the order's cash equals its amount.
with duplicates as (
    select *
    from audited
    where disposition = 'duplicate' and canonical_customer_id is not null
),

paid_in_full as (
    select
        ledger.order_place,
        ledger.currency
    from ledger
    semi join duplicates on ledger.order_place = duplicates.order_place
    where ledger.source = 'payments' and ledger.status = 'captured'
    group by ledger.order_place, ledger.currency
    having sum(ledger.amount) = max(ledger.order_amount)
)

select
    duplicates.*,
    duplicates.repeats as detail
from duplicates
inner join matching_payments on duplicates.file = matching_payments.file and duplicates.line = matching_payments.line
left join paid_in_full
    on duplicates.order_place = paid_in_full.order_place and duplicates.currency = paid_in_full.currency
where matching_payments.is_on_another_day or paid_in_full.order_place is not null
