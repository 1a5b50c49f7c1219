-- One row for each row of customers: our own table's, and then the parties that it lacks.
-- One that a person found to be another is that one's alias.
with known as (
    select * replace ($tables_prefix || file as file) from own_customers
    union all by name
    select parties.* from parties
    anti join own_customers on parties.id = own_customers.id
)

select known.* replace (coalesce(same_customers.same_as, known.canonical_customer_id) as canonical_customer_id)
from known
left join same_customers on known.id = same_customers.id
