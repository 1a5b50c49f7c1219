-- One row for each id that an order may name, with the canonical customer whose revenue that is.
-- Joins carry its number, `owner_key`, which costs far less than its text.
select
    customer_key as owner_key,
    canonical_customer_id as customer_id,
    canonical_customer_id,
    customer_key,
    cast(null as varchar) as booked_as
from canonical_customers
union all
select
    -customer_rows.row_order as owner_key,
    customer_rows.customer_id,
    customer_rows.canonical_customer_id,
    canonical_customers.customer_key,
    customer_rows.customer_id as booked_as
from customer_rows
inner join canonical_customers on customer_rows.canonical_customer_id = canonical_customers.canonical_customer_id
where customer_rows.alias_of is not null and customer_rows.repeats is null
