-- One row for each id that found no match, but would if letter case, leading zeros or a trailing .0 were ignored.
with unmatched as (
    select
        kind as subject, file, line, id, order_id, shown_amount as amount, currency, shown_value as value,
        'order' as sought, order_id as wanted
    from uncounted
    where disposition = 'orphan' and order_id is not null
    union all
    select 'orders', file, line, id, id, amount, currency, null, 'customer', customer_id
    from ownerless_orders
    where customer_id is not null
    union all
    select 'customers', file, line, canonical_customer_id, null, null, null, null, 'customer', canonical_customer_id
    from canonical_customers
    where not has_own_row
),

known as (
    select 'order' as sought, id from orders
    union all
    select 'customer' as sought, id from customers
),

folded as (
    select
        *,
        lower(case when id < '1' or id like '%.0' then regexp_replace(id, '^0+|[.]0$$', '', 'g') else id end) as bare
    from known
)

select
    unmatched.*,
    min(unmatched.sought || ' ' || unmatched.wanted || ' may be ' || folded.id) as detail
from folded
inner join unmatched on folded.bare = lower(regexp_replace(unmatched.wanted, '^0+|[.]0$$', '', 'g'))
where folded.sought = unmatched.sought
group by all
