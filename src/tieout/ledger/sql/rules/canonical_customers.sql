-- One row for each canonical customer. Name and region come from its own row, or else from its first alias.
-- A blank region is Unknown, and regions that differ only in letter case are spelled as first met.
with own_rows as (
    select *
    from customer_rows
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
    select customer_rows.*
    from customer_rows
    semi join first_aliases on customer_rows.row_order = first_aliases.row_order
),

regions as (
    select
        lower(coalesce(region, 'Unknown')) as folded,
        min_by(coalesce(region, 'Unknown'), row_order) as region
    from customer_rows
    group by folded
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
inner join regions on lower(coalesce(chosen.region, 'Unknown')) = regions.folded
