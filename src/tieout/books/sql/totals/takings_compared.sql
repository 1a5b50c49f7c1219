-- One row for each payment on the days that a shop and a processor both cover, from either side.
-- Our own tables name no processor, so they are held against all of them.
with gateways as (
    select distinct processor from shop_rows
    where processor is not null
),

shop_days as (
    select
        gateways.processor,
        min(company_day(shop_rows.date)) as first_day,
        max(company_day(shop_rows.date)) as last_day
    from shop_rows
    cross join gateways
    group by gateways.processor
    union all
    select $any_processor, min(day), max(day) from table_entries
    where is_left and kind not in $outgoing_kinds and status = 'captured'
    having count(*) > 0
),

processors as not materialized (
    select
        source, date, file, line,
        coalesce(charged_currency, currency) as currency,
        coalesce(charged_amount, amount) as amount
    from collected
    where kind not in $outgoing_kinds and status = 'captured'
)

select processor, true as is_shops, currency, amount, day, file, line from shop_takings
where processor is not null
union all
select
    shop_days.processor,
    false as is_shops,
    processors.currency,
    processors.amount,
    company_day(processors.date) as day,
    processors.file,
    processors.line
from processors
inner join shop_days
    on
        shop_days.processor in (processors.source, $any_processor)
        and company_day(processors.date)
        between greatest(shop_days.first_day, $first_day) and least(shop_days.last_day, $last_day)
