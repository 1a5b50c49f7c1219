-- One row for each row of customers, with the canonical customer that it rolls up to.
select
    customers.file,
    customers.line,
    customers.row_order,
    customers.id as customer_id,
    customers.name,
    customers.region,
    shared_ids.repeats,
    nullif(customers.canonical_customer_id, customers.id) as alias_of,
    coalesce(aliases.canonical_customer_id, customers.id) as canonical_customer_id
from customers
left join aliases on customers.id = aliases.alias_id
left join shared_ids on shared_ids.subject = 'customers' and customers.row_order = shared_ids.row_order
