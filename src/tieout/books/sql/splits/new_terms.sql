-- One row for each sale's terms that differ from those last signed, but for orders placed after the period.
-- A signed close keeps these. The shop's day may be one ahead of the company's.
with later_orders as (
    select id from source_orders
    where day > $closing_day + 1
)

select known_terms.* from known_terms
anti join later_orders on known_terms.order_id = later_orders.id
except
select * exclude (nth) from signed_terms
qualify nth = max(nth) over (partition by order_id, stated_by)
