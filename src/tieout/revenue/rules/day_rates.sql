-- One row for each currency and day that has money and a rate: the latest on or before that day, if not too old.
-- An undated rate, as USD's is, holds for every day. A short rate is the same rate in a type that multiplies faster.
with needed as (
    select distinct
        currency,
        day
    from as_read
),

usable as (
    select
        needed.currency,
        needed.day,
        fx_rates.usd_rate,
        fx_rates.day as rate_day,
        row_number() over (partition by needed.currency, needed.day order by fx_rates.day desc) as recency
    from needed
    inner join fx_rates on needed.currency = fx_rates.currency
    where fx_rates.day is null or (fx_rates.day <= needed.day and fx_rates.day + $max_age_days >= needed.day)
)

select
    *,
    case when usd_rate < 100 and usd_rate = round(usd_rate, 6) then cast(usd_rate as decimal(14, 6)) end as short_rate
from usable
where recency = 1
