-- One row for each id that an order may name, with the canonical customer whose revenue that is.
select
    canonical_customer_id as customer_id,
    canonical_customer_id,
    customer_place,
    cast(null as varchar) as booked_as
from canonical_customers
union all
select
    aliases.alias_id as customer_id,
    aliases.canonical_customer_id,
    canonical_customers.customer_place,
    aliases.alias_id as booked_as
from aliases
inner join canonical_customers on aliases.canonical_customer_id = canonical_customers.canonical_customer_id
