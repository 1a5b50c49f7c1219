-- Ids that found no match, but would if letter case, leading zeros or a trailing .0 were ignored.
with unmatched as materialized (
    select source, file, line, id, order_id, amount, currency, usd, 'order' as kind, order_id as wanted
    from audited
    where disposition = 'orphan' and order_id is not null
    union all
    select 'orders', file, line, order_id, order_id, amount, currency, null, 'customer', customer_id
    from period_orders
    where canonical_customer_id is null and customer_id is not null
    union all
    select 'customers', file, line, canonical_customer_id, null, null, null, null, 'customer', canonical_customer_id
    from canonical_customers
    where not has_own_row
),

known as (
    select 'order' as kind, order_id as id from known_orders
    union all
    select 'customer' as kind, customer_id as id from known_customers
)

select
    unmatched.source,
    unmatched.file,
    unmatched.line,
    unmatched.id,
    unmatched.order_id,
    unmatched.amount,
    unmatched.currency,
    unmatched.usd,
    min(unmatched.kind || ' ' || unmatched.wanted || ' may be ' || known.id) as detail
from known
inner join unmatched
    on
        known.kind = unmatched.kind
        and lower(
            case when known.id like '0%' or known.id like '%.0' then regexp_replace(known.id, '^0+|[.]0$', '', 'g')
            else known.id end
        ) = lower(regexp_replace(unmatched.wanted, '^0+|[.]0$', '', 'g'))
group by all
