-- One row for each thing that an entry of revenue may be for: a row of orders, or a sale that has none.
-- That is a processor's charge, or an invoice that was paid at the bank.
-- Stored as a view.
select * from orders
union all by name
select
    coalesce(entries.sale_file, entries.file) as file,
    coalesce(entries.sale_line, entries.line) as line,
    entries.row_order,
    entries.order_id as id,
    entries.sale_customer_id as customer_id,
    if(entries.status in ('failed', 'cancelled', 'pending', 'uncaptured'), 'unpaid', 'paid') as status,
    entries.sale_amount as amount,
    entries.currency
from downloaded_entries as entries
anti join orders on entries.order_id = orders.id
where entries.row_order = entries.sale_key
