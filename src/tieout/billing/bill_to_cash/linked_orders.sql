-- One row for each order of our own table, with its placement if it has one: by a person's link, by its placement_id,
-- or else by its own id. An id in Placemint's form is a placement's even when the book lacks it, as a retired one.
select
    case
        when order_links.number is not null then order_links.placements
        when table_orders.placement_id is not null then table_orders.placement_id
        when book.placement_id is not null or regexp_full_match(table_orders.id, 'plc_[0-9]+') then table_orders.id
    end as placement,
    order_links.number is not null as has_link,
    table_orders.id as order_id,
    table_orders.row_order,
    table_orders.file || ':' || table_orders.line as location,
    table_orders.amount,
    table_orders.currency,
    coalesce(owners.canonical_customer_id, table_orders.customer_id) as customer_id,
    canonical_customers.name as customer_name,
    case
        when table_orders.status in ('cancelled', 'voided') then null
        when table_orders.amount < 0 then 'credit note'
        else 'invoice'
    end as heading
from table_orders
left join book on table_orders.id = book.placement_id
left join order_links on lower(table_orders.id) = order_links.number
left join owners on table_orders.customer_id = owners.customer_id
left join canonical_customers on owners.customer_key = canonical_customers.customer_key
