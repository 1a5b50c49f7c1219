-- One row for each processor and currency, with the shop's takings and the processor's on the days that both cover.
-- Where they differ, it names the first payment of an amount that one side has more often than the other.
with counted as (
    select
        *,
        sum(if(is_shops, 1, -1)) over (partition by processor, currency, amount) as surplus,
        sum(if(is_shops, 1, -1)) over (partition by processor, currency, amount, day) as surplus_on_its_day,
        surplus * surplus_on_its_day > 0 and is_shops = (surplus > 0) as is_unlike
    from takings_compared
),

charged as (select distinct source, coalesce(charged_currency, currency) as currency from collected),

totals as (
    select
        processor,
        currency,
        coalesce(sum(amount) filter (is_shops), 0) as shops,
        coalesce(sum(amount) filter (not is_shops), 0) as theirs,
        min_by(file || ':' || line, (day, file, line)) filter (is_unlike) as unlike_at,
        min_by(amount, (day, file, line)) filter (is_unlike) as unlike_amount
    from counted
    group by all
),

judged as (
    select
        totals.*,
        exists(
            select 1 from charged
            where totals.processor in (charged.source, $any_processor) and charged.currency = totals.currency
        ) as has_currency
    from totals
)

select
    processor, currency, shops, theirs,
    not bool_and(has_currency) over (partition by processor) as is_converted,
    unlike_at, unlike_amount
from judged
order by processor, currency
