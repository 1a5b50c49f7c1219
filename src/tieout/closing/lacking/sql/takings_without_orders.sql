-- One row for each payment of the period that no order splits, at a processor that has taken a shop's money, if the
-- last signed close had orders and no file of the shop has any of this period. Its transactions alone are a doubt.
with of_orders as (
    select order_id from signed_terms
    where stated_by = 'order'
),

processors as (
    select distinct signed_splits.journal as account from signed_splits
    semi join of_orders on signed_splits.order_id = of_orders.order_id
    where signed_splits.kind in $incoming_kinds
    qualify max(signed_splits.day) over () >= $first_signed_day
),

of_the_shop as (
    select day from source_orders
    union all
    select company_day(date) from shop_rows
    where kind in $incoming_kinds
),

on_orders as (
    select entries_to_split.account, entries_to_split.id from entries_to_split
    semi join of_orders on entries_to_split.order_id = of_orders.order_id
)

select payments.day, payments.amount, payments.currency, payments.file, payments.line
from saved_movements as payments
semi join processors on payments.account = processors.account
anti join on_orders on payments.account = on_orders.account and payments.id = on_orders.id
anti join invoiced_charges on payments.order_id = invoiced_charges.charge
where
    payments.is_in_period and payments.kind in $incoming_kinds and payments.disposition = 'counted'
    and payments.amount > 0 and not $takings_are_invoiced
    and not exists (
        select 1 from of_the_shop
        where of_the_shop.day between $first_day and $last_day
    )
