-- One row for each processor's sale that is known to be a shop's order. What a signed close knew stays known.
with known as (
    select sale_id, order_id, 1 as preference from named_orders
    union all
    select sale_id, order_id, 2 from signed_splits
    where sale_id <> order_id
    union all
    select sale_id, order_id, 3 from witnessed_orders
)

select sale_id, min_by(order_id, (preference, order_id)) as order_id from known
group by sale_id
