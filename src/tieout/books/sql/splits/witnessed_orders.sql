-- One row for each processor's sale that names no order, but of which a shop has its own record: that gateway took or
-- gave back that amount at that time. Each of the two rows must be the only one near the other.
-- Where the processor converted the money, its amount cannot be compared, and the time or the buyer must do.
with of_shops as (
    select shop_rows.*, source_orders.party_email as email from shop_rows
    anti join named_orders on shop_rows.sale_id = named_orders.order_id and shop_rows.processor = named_orders.source
    left join source_orders on shop_rows.sale_id = source_orders.id
    where
        shop_rows.processor is not null and shop_rows.sale_date is null
        and shop_rows.processor not in (
            select spans.source from covered_spans as spans
            where spans.shop is not null
        )
),

of_processors as (
    select taken_entries.* from taken_entries
    semi join of_shops on taken_entries.source = of_shops.processor and taken_entries.kind = of_shops.kind
    anti join named_orders on taken_entries.sale_id = named_orders.sale_id
    where taken_entries.moves_balance
),

sides as (
    select true as is_shops, processor, kind, sale_id, amount, currency, lower(email) as email, moment from of_shops
    union all
    select
        false, source, kind, sale_id, coalesce(charged_amount, amount), coalesce(charged_currency, currency),
        lower(party_email), moment_of(coalesce(date, sale_date))
    from of_processors
),

tests (preference, seconds, by_amount, by_email) as (
    values
    (1, 120, true, false),
    (2, 86400, true, true),
    (3, 86400, true, false),
    (4, 120, false, false),
    (5, 86400, false, true)
),

in_order as (
    select
        tests.preference, tests.seconds, tests.by_amount, sides.is_shops, sides.sale_id, sides.currency,
        lead(sides.is_shops) over alike as next_is_shops,
        lead(sides.sale_id) over alike as next_sale_id,
        lead(sides.currency) over alike as next_currency,
        epoch(sides.moment) - epoch(lag(sides.moment) over alike) as gap_before,
        epoch(lead(sides.moment) over alike) - epoch(sides.moment) as gap,
        epoch(lead(sides.moment, 2) over alike) - epoch(lead(sides.moment) over alike) as gap_after
    from sides
    inner join tests on sides.email is not null or not tests.by_email
    window alike as (
        partition by
            tests.preference, sides.processor, sides.kind, if(tests.by_amount, sides.amount, null),
            if(tests.by_amount, sides.currency, null), if(tests.by_email, sides.email, null)
        order by sides.moment, sides.is_shops, sides.sale_id
    )
),

pairs as (
    select
        preference,
        if(is_shops, next_sale_id, sale_id) as processors_sale,
        if(is_shops, sale_id, next_sale_id) as order_id
    from in_order
    where
        is_shops <> next_is_shops and gap <= seconds and (by_amount or currency <> next_currency)
        and coalesce(least(gap_before, gap_after) > seconds, true)
)

select processors_sale as sale_id, min_by(order_id, (preference, order_id)) as order_id from pairs
group by processors_sale
