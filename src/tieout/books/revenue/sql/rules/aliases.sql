-- One row for each alias, with the customer at the end of its chain.
-- The walk goes outward from the canonical customers, so an alias in a cycle is never reached.
with recursive links as (
    select distinct
        id,
        canonical_customer_id as target_id
    from customers
    where canonical_customer_id <> id
),

walk as (
    select
        links.id,
        links.target_id as canonical_customer_id
    from links
    anti join links as onward on links.target_id = onward.id
    union all
    select
        links.id,
        walk.canonical_customer_id
    from links
    inner join walk on links.target_id = walk.id
)

select
    id as alias_id,
    canonical_customer_id
from walk
