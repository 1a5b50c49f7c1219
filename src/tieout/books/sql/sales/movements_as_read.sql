-- One row for each payment, refund and chargeback, as the rules of revenue take it.
-- An entry of a download `is_direct` where its sale has no order.
-- Stored as a view.
with order_ids as (select distinct id from orders)

select
    * exclude (download, is_left) replace (coalesce(day, $day_of_undated_rows) as day),
    $tables_account as account,
    false as moves_balance
from table_entries
where not is_left
union all by name
select downloaded_entries.*, true as is_processor_record, order_ids.id is null as is_direct
from downloaded_entries
left join order_ids on downloaded_entries.order_id = order_ids.id
