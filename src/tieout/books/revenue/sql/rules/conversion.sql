-- One row for each amount, with its `value` in the reporting currency: the exact product with its rate, rounded half
-- away from zero. Its rate is the latest on or before its day, unless that is too old; then it has none, and no value.
-- An amount with no day takes the latest rate.
-- Stored as a view.
with needed as (
    select distinct
        currency,
        day
    from $currency_days
),

day_rates as (
    select
        needed.currency,
        needed.day,
        rate_spans.rate,
        rate_spans.rate_day
    from needed
    inner join rate_spans on needed.currency = rate_spans.currency
    where needed.day is null or needed.day between rate_spans.first_day and rate_spans.last_day
    qualify row_number() over (partition by needed.currency, needed.day order by rate_spans.rate_day desc) = 1
)

select
    amounts.*,
    day_rates.rate,
    day_rates.rate_day,
    cast(rounded_product(amounts.amount, day_rates.rate, $decimals) as decimal(18, $decimals)) as value
from $amounts as amounts
left join day_rates on amounts.currency = day_rates.currency and amounts.day is not distinct from day_rates.day
