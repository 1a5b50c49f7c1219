-- One row for each entry up to the period's end whose sale has terms, or that is paid by gift card.
-- The tax that a processor states gives way where the shop's own row may be that money, and carries the order's.
with carried_by_shop as (
    select distinct
        shop_entries.journal, shop_entries.kind, shop_entries.amount, shop_entries.currency,
        shop_entries.day + shifts.days as day
    from shop_entries
    semi join sale_terms on shop_entries.order_id = sale_terms.order_id
    cross join (values (-1), (0), (1)) as shifts (days)
    where shop_entries.paid_by = 'processor'
),

cash as (
    select
        cash_of_orders.*,
        'cash' as paid_by,
        cash_of_orders.account as journal,
        coalesce(of_sale.order_id, of_its_own.order_id) as terms_id,
        coalesce(of_sale.stated_by, of_its_own.stated_by) as stated_by
    from cash_of_orders
    left join sale_terms as of_sale on cash_of_orders.order_id = of_sale.order_id
    left join sale_terms as of_its_own on cash_of_orders.id = of_its_own.order_id
    where terms_id is not null  -- noqa: RF02
),

entries as (
    select cash.* exclude (stated_by) from cash  -- noqa: RF02
    anti join carried_by_shop as shop
        on
            cash.account = shop.journal and cash.kind = shop.kind and cash.amount = shop.amount
            and cash.currency = shop.currency and cash.day = shop.day and cash.stated_by <> 'order'
    union all by name
    select shop_entries.*, sale_terms.order_id as terms_id from shop_entries
    left join sale_terms on shop_entries.order_id = sale_terms.order_id
    where sale_terms.order_id is not null or shop_entries.paid_by = 'gift_cards'
)

select
    * replace (cast(amount as decimal(18, 4)) as amount, cast(value as decimal(18, 4)) as value),
    row_number() over () as entry_key
from entries
where day <= $closing_day and (kind in $outgoing_kinds or not $takings_are_invoiced)
