-- One row for each row of the ledger that a signed close keeps: all those of each order that has one among its
-- movements or in its period.
with own_orders as (
    select order_id from ledger_file
    where disposition <> 'outside_period'
    union
    select order_id from kept_movements
)

select * from ledger_file
where disposition <> 'outside_period' or order_id in (select own_orders.order_id from own_orders)
