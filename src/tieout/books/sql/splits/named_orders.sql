-- One row for each processor's sale whose words name one order of a shop: by its name, or by the reference that the
-- shop gave its payment. A bare number counts only as a whole cell, or after "#" or "order".
with names as (
    select id as order_id, unnest(known_as) as name from source_orders
),

gateways as (
    select sale_id as order_id, string_agg(distinct gateway) as gateways from shop_rows
    group by sale_id
),

of_processors as (
    select source_entries.* from source_entries
    anti join source_orders on source_entries.sale_id = source_orders.id
    where source_entries.gateway is null and source_entries.kind in $revenue_kinds and exists (select 1 from names)
),

words as (
    select
        source, sale_id,
        lower(concat_ws(' ', reference, text)) as sentence,
        unnest(
            [reference, text, sale_id]
            || regexp_extract_all(sentence, '(?:#|\border(?: no\.?| number)?[ :#]+)([\w-]+)', 1)
            || regexp_extract_all(sentence, '\b[a-z][\w-]*[0-9][\w-]*(?:\.[0-9]+)?')
        ) as word
    from of_processors
)

select words.source, words.sale_id, min(names.order_id) as order_id
from words
inner join names on ltrim(lower(words.word), '#') = names.name
left join gateways on names.order_id = gateways.order_id
where contains(coalesce(nullif(gateways.gateways, ''), words.source), words.source)
group by words.source, words.sale_id
having count(distinct names.order_id) = 1
