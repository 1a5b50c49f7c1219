-- One row for each currency and day that has money and a rate: the latest on or before that day, if not too old.
-- An undated rate holds for every day.
with needed as (
    select distinct
        currency,
        day
    from as_read
)

select
    needed.currency,
    needed.day,
    fx_rates.usd_rate,
    fx_rates.day as rate_day
from needed
inner join fx_rates on needed.currency = fx_rates.currency
where fx_rates.day is null or (fx_rates.day <= needed.day and fx_rates.day + $max_age_days >= needed.day)
qualify row_number() over (partition by needed.currency, needed.day order by fx_rates.day desc) = 1
