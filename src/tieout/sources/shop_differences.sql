-- One row for each processor, kind, currency and month, with what a shop and that processor have on the days that both
-- cover.
with shop as (
    select
        processor, kind, currency, date, file, line,
        $shown_amount as in_shop,
        0 as in_export
    from shop_rows
    where processor is not null
),

shop_days as (select $span from shop_rows),

as_charged as (
    select * replace (coalesce(charged_amount, amount) as amount, coalesce(charged_currency, currency) as currency)
    from taken_entries
    where source in (select shop.processor from shop) and status in ('captured', 'completed')
),

both_sides as (
    select * from shop
    union all by name
    select
        as_charged.source as processor, as_charged.kind, as_charged.currency, as_charged.file, as_charged.line,
        coalesce(as_charged.date, as_charged.sale_date) as date,
        0 as in_shop,
        $shown_amount as in_export
    from as_charged
    inner join shop_days
        on
            moment_of(as_charged.date) between shop_days.starts and shop_days.ends
            or moment_of(as_charged.sale_date) between shop_days.starts and shop_days.ends
)

select
    processor, kind, currency,
    sum(in_shop) as shops,
    sum(in_export) as theirs,
    cast(left(min(date), 10) as date) as first_day,
    cast(left(max(date), 10) as date) as last_day,
    min_by(file || ':' || line, (date, file, line)) as first_at
from both_sides
group by processor, kind, currency, left(date, 7)
order by processor, kind, currency, first_day
