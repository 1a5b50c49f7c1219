-- One row for each order that this run speaks of: all of them, or in a period those with a row dated in it.
select *
from distinct_orders
where
    not $has_period
    or row_order in (
        select ledger.order_place from ledger
        where $has_period and ledger.disposition <> 'outside_period'
    )
