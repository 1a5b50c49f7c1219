-- One row for each entry of a shop, with the processor whose export holds that money too.
-- `why_left` is null for those that are cash, real, and in no other export.
with dated as (
    select
        *,
        moment_of(date) as moment,
        -- A sale that the shop's export lacks was made before it starts.
        coalesce(
            min(moment) filter (kind not in $outgoing_kinds) over (partition by sale_id, gateway),
            min(moment) over () - interval 1 day
        ) as sale_moment
    from source_entries
    where gateway is not null
),

-- A shop's own processor names the order, which settles it on any day.
naming_orders as (
    select
        sale_id, kind, amount, currency,
        min(source) as source
    from source_entries
    where
        source in (
            select covered_spans.source from covered_spans
            where covered_spans.shop is not null
        )
    group by all
),

with_processor as (
    select
        dated.*,
        coalesce(
            if(regexp_matches(dated.gateway, '^shop(ify)?_(pay|installments|cash)|^$$'), naming_orders.source, null),
            (
                select min(spans.source) from covered_spans as spans
                where
                    contains(dated.gateway, spans.source) and coalesce(spans.shop = dated.account, true)
                    and if(spans.goes_by_sale and dated.kind in $outgoing_kinds, dated.sale_moment, dated.moment)
                    between spans.starts and spans.ends
            )
        ) as processor
    from dated
    left join naming_orders
        on
            dated.sale_id = naming_orders.sale_id and dated.kind = naming_orders.kind
            and dated.amount = naming_orders.amount and dated.currency = naming_orders.currency
)

select
    *,
    regexp_full_match(gateway, '(shopify_)?(gift_?card|store_?credit|exchange_?credit)') as is_gift_card,
    case
        when contains(gateway, 'bogus') then 'test money'
        when is_gift_card then 'gift cards and store credit, which are not cash'
        when processor is not null then 'money that the export of ' || processor || ' holds too'
    end as why_left
from with_processor
