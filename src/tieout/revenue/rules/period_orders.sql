-- One row for each order that this run speaks of: all of them, or in a period those with a row dated in it.
select *
from known_orders
where
    repeats is null
    and (not $has_period or order_id in (select order_id from ledger where disposition <> 'outside_period'))
