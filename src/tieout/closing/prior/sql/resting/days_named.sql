-- One row for each day before the horizon with a signed movement that these files name: by its id, its sale or its
-- payout. One more, with no day, if they name a sale that is neither read nor signed. It may be from before the start.
with entries as materialized (
    select kind, id, sale_id, paid_in, payout_id, gateway from source_entries
    where file in $files
),

names as (
    select unnest([id, sale_id, paid_in, payout_id]) as name from entries
    union
    select id from source_orders
    where file in $files
),

named as materialized (
    select day, order_id from all_signed
    where
        day < $horizon and not is_receipt
        and (
            id in (select names.name from names) or order_id in (select names.name from names)
            or coalesce(paid_in, payout_id) in (select names.name from names)
        )
),

sales as (
    select sale_id as name from source_entries
    where kind not in $outgoing_kinds and (gateway is null or not exists (from source_orders))
    union all
    select id from source_orders
    union all
    select order_id from named
)

select day from named
union
select null from entries
anti join sales on entries.sale_id = sales.name
where entries.sale_id <> entries.id and (entries.kind in $outgoing_kinds or entries.gateway is not null)
