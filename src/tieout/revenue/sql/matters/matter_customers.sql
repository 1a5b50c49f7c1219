-- One row for each chosen matter that has a customer, as the customers table knows it or else as the order names it.
with named as (
    select
        orders_file.order_id,
        min(orders_file.customer_id) as customer_id
    from orders_file
    semi join chosen_matters on orders_file.order_id = chosen_matters.order_id
    group by orders_file.order_id
),

wanted as (
    select
        chosen_matters.matter,
        coalesce(chosen_matters.customer_id, named.customer_id) as customer_id
    from chosen_matters
    left join named on chosen_matters.order_id = named.order_id
),

known as (
    select
        customers_file.customer_id,
        min(customers_file.canonical_customer_id) as canonical_customer_id
    from customers_file
    semi join wanted on customers_file.customer_id = wanted.customer_id
    group by customers_file.customer_id
),

resolved as (
    select
        wanted.matter,
        coalesce(known.canonical_customer_id, wanted.customer_id) as canonical_customer_id
    from wanted
    left join known on wanted.customer_id = known.customer_id
),

names as (
    select customer_totals.canonical_customer_id, customer_totals.name
    from customer_totals
    semi join resolved on customer_totals.canonical_customer_id = resolved.canonical_customer_id
)

select
    resolved.matter,
    resolved.canonical_customer_id as customer,
    names.name as customer_name
from resolved
left join names on resolved.canonical_customer_id = names.canonical_customer_id
