-- One row for each customer whose region is not the one on its row as read, letter case and Unicode form aside.
with as_read as (
    select
        id,
        row_order,
        lower(coalesce($composed_region, 'Unknown')) as folded_region
    from customers
),

reported as (
    select
        *,
        lower($composed_region) as folded_region
    from customer_totals
)

select
    'the region of ' || reported.canonical_customer_id as subject,
    as_read.folded_region as expected,
    reported.folded_region as found
from reported
left join as_read
    on
        reported.customer_key = as_read.row_order
        and reported.has_own_row = (reported.canonical_customer_id = as_read.id)
where reported.folded_region is distinct from as_read.folded_region
