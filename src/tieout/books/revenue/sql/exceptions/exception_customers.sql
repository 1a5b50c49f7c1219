-- One row for each listed exception, with its customer as the customers table knows it or else as the order names it.
with named as (
    select
        orders.id as order_id,
        min(orders.customer_id) as customer_id
    from $sales as orders
    semi join listed_exceptions on orders.id = listed_exceptions.order_id
    group by orders.id
),

wanted as (
    select
        listed_exceptions.exception_id,
        coalesce(listed_exceptions.customer_id, named.customer_id) as customer_id
    from listed_exceptions
    left join named on listed_exceptions.order_id = named.order_id
),

known as (
    select
        customer_rows.customer_id,
        min(customer_rows.canonical_customer_id) as canonical_customer_id
    from customer_rows
    semi join wanted on customer_rows.customer_id = wanted.customer_id
    group by customer_rows.customer_id
),

resolved as (
    select
        wanted.exception_id,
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
    resolved.exception_id,
    resolved.canonical_customer_id as customer,
    names.name as customer_name
from resolved
left join names on resolved.canonical_customer_id = names.canonical_customer_id
