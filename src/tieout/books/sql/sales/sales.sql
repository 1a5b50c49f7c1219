-- One row for each thing that an entry of revenue may be for: a row of orders, or a sale that has none.
select * from orders
union all by name
select file, line, row_order, id, customer_id, status, amount, currency from direct_sales
