-- One row for each row of orders, a shop's or our own.
-- One of our own gives way to a download that has its sale, unless our tables have other money on it. The download
-- then shows that it is paid, and its amount is no longer all to be expected of our tables.
with downloaded as (
    select distinct downloaded_entries.order_id from downloaded_entries
    semi join own_orders on downloaded_entries.order_id = own_orders.id
),

own_money as (
    select order_id, bool_and(is_left) as is_all_left from table_entries
    group by order_id
)

select
    own_orders.* replace (
        $tables_prefix || own_orders.file as file,
        if(downloaded.order_id is null, cast(own_orders.status as varchar), 'paid') as status,
        if(downloaded.order_id is null, own_orders.amount, null) as amount
    )
from own_orders
anti join downloaded_orders on own_orders.id = downloaded_orders.id
left join own_money on own_orders.id = own_money.order_id
left join downloaded on own_orders.id = downloaded.order_id
where coalesce(not own_money.is_all_left, downloaded.order_id is null)
union all by name
select file, line, row_order, id, customer_id, status, amount, currency from downloaded_orders
