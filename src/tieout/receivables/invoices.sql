-- One row for each order that belongs to a placement: by its placement_id, or else by its own id.
-- An id in Placemint's form is a placement's even when the book lacks it, as it does a retired one.
with linked as (
    select
        *,
        case
            when placement_id is not null then placement_id
            when order_id in (select book.id from book) or regexp_full_match(order_id, 'plc_[0-9]+') then order_id
        end as placement
    from known_orders
)

select
    placement,
    order_id,
    file,
    line,
    amount,
    currency,
    coalesce(canonical_customer_id, customer_id) as customer_id,
    coalesce(status not in ('cancelled', 'voided'), true) as is_invoice
from linked
where placement is not null
