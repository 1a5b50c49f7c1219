-- One row for each order that belongs to a placement: by its placement_id, or else by its own id.
-- An id in Placemint's form is a placement's even when the book lacks it, as it does a retired one.
with linked as (
    select
        *,
        case
            when placement_id is not null then placement_id
            when id in (select book.placement_id from book) or regexp_full_match(id, 'plc_[0-9]+') then id
        end as placement
    from distinct_orders
)

select
    linked.placement,
    linked.id as order_id,
    linked.file,
    linked.line,
    linked.amount,
    linked.currency,
    coalesce(owners.canonical_customer_id, linked.customer_id) as customer_id,
    coalesce(linked.status not in ('cancelled', 'voided'), true) as is_invoice
from linked
left join owners on linked.customer_id = owners.customer_id
where linked.placement is not null
