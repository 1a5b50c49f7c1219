-- One row for each reversal on an order that has had less deducted, of that kind and currency, than is given back.
-- A processor's export that starts after an order's payment may start after its deduction too, so that is no flag.
with deductions as not materialized (
    select *
    from ledger
    where kind in $deducted_kinds and disposition = 'counted'
),

paid_in_export as (
    select order_key
    from ledger
    where kind not in $deducted_kinds and is_processor_record
),

given_back as (
    select
        kind,
        order_key,
        currency
    from deductions
    group by all
    having sum(amount) > 0
)

select
    deductions.*,
    cast(null as varchar) as detail
from deductions
semi join given_back
    on
        deductions.kind = given_back.kind
        and deductions.order_key = given_back.order_key
        and deductions.currency = given_back.currency
where
    deductions.is_in_period and deductions.amount > 0
    and (
        deductions.is_processor_record is not true
        or deductions.order_key in (select paid_in_export.order_key from paid_in_export)
    )
