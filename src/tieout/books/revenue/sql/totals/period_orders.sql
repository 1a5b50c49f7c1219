-- One row for each order that this run speaks of: all of them, or in a period those with a movement dated in it.
-- Stored as a view.
select *
from distinct_orders
where
    not $has_period
    or order_key in (
        select ledger.order_key from ledger
        where $has_period and ledger.is_in_period
    )
