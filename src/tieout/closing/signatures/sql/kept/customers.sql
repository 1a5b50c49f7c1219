-- One row for each customer's row that a signed close keeps: all but those whose money is all of other periods.
with of_other_periods as (
    select canonical_customer_id from ledger_file
    except
    select canonical_customer_id from kept_ledger
    except
    select customers_file.canonical_customer_id from customers_file
    semi join kept_orders on customers_file.customer_id = kept_orders.customer_id
)

select customers_file.* from customers_file
anti join of_other_periods on customers_file.canonical_customer_id = of_other_periods.canonical_customer_id
