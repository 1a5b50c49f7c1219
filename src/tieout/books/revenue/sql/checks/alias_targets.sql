-- One row for each customer that does not roll up to the same canonical customer as the one that its row names.
-- An id that is nobody's alias is its own canonical.
with named as (
    select
        id,
        coalesce(canonical_customer_id, id) as target_id
    from customers
),

compared as (
    select
        'the canonical customer of ' || named.id as subject,
        case
            when named.target_id = named.id then named.id
            else coalesce(targets.canonical_customer_id, named.target_id)
        end as expected,
        coalesce(own.canonical_customer_id, named.id) as found
    from named
    left join aliases as own on named.id = own.alias_id
    left join aliases as targets on named.target_id = targets.alias_id
)

select *
from compared
where expected <> found
