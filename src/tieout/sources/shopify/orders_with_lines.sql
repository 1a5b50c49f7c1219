-- One row for each order, with its lines. An order's first row has its first line, and each further row another.
-- Where it is given twice, the lines are those of the version that stands, if its file has any.
with numbered as (
    select
        name, part, row_order, lineitem_name, lineitem_quantity, lineitem_price, lineitem_discount,
        greatest(count(coalesce(total, if(financial_status is null, null, 0))) over so_far, 1) as version
    from shopify_orders_as_read
    where has_lineitem_name and has_lineitem_price
    window so_far as (partition by part, name order by row_order)
),

versions as (
    select
        name, part, version,
        list({
            'name': lineitem_name,
            'amount': cast(coalesce(lineitem_quantity, 1) as decimal(28, 4)) * lineitem_price,
            'discount': abs(lineitem_discount)
        }) as lines
    from numbered
    group by all
)

select shopify_orders.*, versions.lines
from shopify_orders
left join versions on shopify_orders.name = versions.name
qualify row_number() over (
    partition by shopify_orders.name
    order by versions.part = shopify_orders.part desc, versions.part asc, versions.version asc
) = 1
