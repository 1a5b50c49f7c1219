-- One row for each order that is paid in full in the period, and each invoice of the period, whose tax in the published
-- postings is not the tax that it states.
with payments as (
    select entries.*, source_orders.amount as total, source_orders.tax from entries_to_split as entries
    inner join source_orders on entries.order_id = source_orders.id
    where entries.kind in $incoming_kinds and source_orders.tax > 0
    window sale as (partition by entries.order_id)
    qualify
        bool_and(entries.day between $first_day and $last_day and entries.currency = source_orders.currency) over sale
        and sum(entries.amount) over sale >= source_orders.amount and source_orders.amount > 0
),

posted as not materialized (
    select * from posting_pairs
    where credit = 'tax' and not is_prior and kind <> 'opening'
),

sides as (
    select distinct 'order ' || order_id as subject, tax as stated, 0 as posted from payments
    union all
    select 'order ' || payments.order_id, 0, posted.amount from posted
    inner join payments on posted.account = payments.account and posted.id = payments.id
    where posted.kind in $incoming_kinds or posted.kind = 'shop_entries'
    union all
    select 'invoice ' || number, tax, 0 from source_invoices
    where status = 'owed' and issued between $first_day and $last_day and tax <> 0
    union all
    select 'invoice ' || id, 0, amount from posted
    where rule = 'invoices'
)

select subject, sum(stated) as expected, sum(posted) as found
from sides
group by subject
having expected <> found
