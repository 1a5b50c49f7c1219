-- One row for each sale, and each of those who say in today's files what it is made of: its shop's order, its
-- processor, or a marketplace that withheld its tax. `cards` is the face value of the gift cards that it sold.
-- A refund that states its tax has terms of its own, under its id, for when its sale is in no file.
-- Stored as a view.
with orders as (
    select
        *,
        list_filter(lines, lambda item: regexp_matches(item.name, $gift_card_pattern, 'i')) as card_lines
    from source_orders
    where amount >= 0 and (tax is not null or lines is not null)
),

entries as not materialized (
    select kind, id, sale_id, amount, currency, tax, party_country as country from source_entries
    where gateway is null
    union all
    select signed.kind, signed.id, signed.order_id, signed.amount, signed.currency, abs(signed.tax), null
    from tax_without_books as signed
    anti join source_entries on signed.id = source_entries.id and source_entries.tax is not null
),

withheld as (
    select sale_id, currency, -sum(amount) as tax from source_entries
    where kind = 'withheld_tax' and amount < 0
    group by all
),

stated as (
    select *, 'processor' as stated_by from entries
    where kind in $revenue_kinds and tax <> 0
    union all
    select entries.* replace (withheld.tax as tax), 'marketplace' from entries
    inner join withheld on entries.sale_id = withheld.sale_id and entries.currency = withheld.currency
    where entries.kind in $incoming_kinds
)

select
    id as order_id, 'order' as stated_by, amount as total, currency, abs(tax) as tax, tax_country as country, tax_lines,
    if(lines is null, null, coalesce(list_sum(list_transform(card_lines, lambda item: item.amount)), 0)) as cards,
    list_sum(list_transform(card_lines, lambda item: item.discount)) as discount_on_cards,
    len(lines) as line_count
from orders
union all
select
    if(stated.kind in $incoming_kinds, coalesce(orders_of_sales.order_id, stated.sale_id), stated.id) as order_id,
    stated.stated_by,
    abs(sum(stated.amount)) as total,
    min(stated.currency) as currency,
    if(stated.stated_by = 'marketplace', max(stated.tax), abs(sum(sign(stated.amount) * stated.tax))) as tax,
    min(stated.country) as country,
    null, null, null, null
from stated
left join orders_of_sales on stated.sale_id = orders_of_sales.sale_id
group by 1, stated.stated_by
