-- One row for each order that a signed close keeps: all but those whose rows are all of other periods.
with of_other_periods as (
    select order_id from ledger_file
    except
    select order_id from kept_ledger
)

select orders_file.* from orders_file
anti join of_other_periods on orders_file.order_id = of_other_periods.order_id
