-- One row for each sale's terms that no signed close has in this form, but for orders placed after the period.
with later_orders as (
    select id from source_orders
    where day > $last_day + 1
)

select known_terms.* exclude (is_new) from known_terms  -- noqa: RF02
anti join later_orders on known_terms.order_id = later_orders.id
where known_terms.is_new
