-- One row for each payment, refund and chargeback. Each is converted exactly, then rounded to the cent, half away
-- from zero. A row dated outside the period keeps the disposition that it has over all time beside its own.
with fates as (
    select * from payment_fates
    union all
    select * from refund_fates
    union all
    select * from chargeback_fates
)

select
    fates.source,
    fates.file,
    fates.line,
    fates.id,
    fates.order_id,
    fates.canonical_customer_id,
    fates.status,
    fates.day,
    fates.amount,
    fates.currency,
    day_rates.usd_rate,
    day_rates.rate_day,
    case
        when day_rates.short_rate is not null and abs(fates.amount) < 1000000
            then cast(round(fates.amount * day_rates.short_rate, 2) as decimal(18, 2))
        -- A 19th digit makes the product wide enough for any amount.
        else cast(round(fates.amount * cast(day_rates.usd_rate as decimal(19, 12)), 2) as decimal(18, 2))
    end as usd,
    case
        when fates.day < $first_day or fates.day > $last_day then 'outside_period'::term
        else fates.disposition
    end as disposition,
    case when fates.day < $first_day or fates.day > $last_day then fates.disposition end as disposition_in_own_period,
    fates.repeats,
    fates.booked_as,
    fates.order_amount,
    fates.order_place,
    fates.customer_place
from fates
left join day_rates on fates.currency = day_rates.currency and fates.day is not distinct from day_rates.day
