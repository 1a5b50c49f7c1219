-- One row for each sale that is known to have tax, or none, or gift cards in it. `total` is `goods` and `cards_price`.
-- The order's tax stands. Where it has none, tax that a marketplace withheld does, and last what the processor states.
-- Where takings are invoiced, the package has booked the gift cards.
with ranked as (
    select
        *,
        case
            when tax is null then 5
            when stated_by = 'order' then if(tax <> 0, 1, 3)
            when stated_by = 'marketplace' then 2
            else 4
        end as preference,
        if($takings_are_invoiced, 0, coalesce(max(cards) over one_sale, 0)) as face_value,
        coalesce(max(discount_on_cards) over one_sale, 0) as discount,
        coalesce(max(country) filter (stated_by = 'order') over one_sale, country) as sale_country
    from known_terms
    window one_sale as (partition by order_id)
)

select
    order_id, stated_by, total, currency, tax, tax_lines, line_count,
    sale_country as country,
    face_value as cards,
    cast(greatest(least(face_value - discount, total - coalesce(tax, 0)), 0) as decimal(18, 4)) as cards_price,
    cast(total - cards_price as decimal(18, 4)) as goods  -- noqa: RF02
from ranked
where tax is not null or face_value <> 0
qualify preference = min(preference) over (partition by order_id)
