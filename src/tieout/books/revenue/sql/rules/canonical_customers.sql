-- One row for each canonical customer. Name and region come from its own row, or else from its first alias.
-- A blank region is Unknown, and regions that differ only in letter case or Unicode form are spelled as first met.
with folded as not materialized (
    select
        *,
        lower(coalesce($composed_region, 'Unknown')) as folded_region
    from customer_rows
),

own_rows as (
    select *
    from folded
    where alias_of is null and repeats is null
),

first_aliases as (
    select min(customer_rows.row_order) as row_order
    from customer_rows
    anti join own_rows on customer_rows.canonical_customer_id = own_rows.customer_id
    group by customer_rows.canonical_customer_id
),

chosen as (
    select * from own_rows
    union all
    select folded.*
    from folded
    semi join first_aliases on folded.row_order = first_aliases.row_order
),

regions as (
    select
        folded_region,
        min_by(coalesce(region, 'Unknown'), row_order) as region
    from folded
    group by folded_region
)

select
    chosen.file,
    chosen.line,
    chosen.row_order as customer_key,
    chosen.canonical_customer_id,
    regions.region,
    coalesce(chosen.name, '') as name,
    chosen.alias_of is null as has_own_row
from chosen
inner join regions on chosen.folded_region = regions.folded_region
