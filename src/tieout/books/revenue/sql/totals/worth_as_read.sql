-- One row for each kind, currency and day of the movements as read, with the rate that they should have.
-- This is the tie-out's own side: it takes no sign, currency, rate or figure from the rules.
with looked_up as (
    select
        currency_days.currency,
        currency_days.day,
        max_by(rates.rate, coalesce(rates.day, date '1900-01-01')) as rate
    from currency_days
    inner join rates on currency_days.currency = rates.currency
    where rates.day is null or (currency_days.day >= rates.day and currency_days.day <= rates.day + $max_age_days)
    group by all
),

chosen as (
    select
        as_read.*,
        as_read.settled_currency is not null
        and (looked_up.rate is null or as_read.settled_currency = $currency) as is_settled,
        case when is_settled then as_read.settled_currency else as_read.currency end as chosen_currency,
        case when is_settled then as_read.settled_amount else as_read.amount end as chosen_amount,
        case when is_settled then as_read.is_settled_negative else as_read.is_negative end as is_chosen_negative
    from amounts_as_read as as_read
    left join looked_up on as_read.currency = looked_up.currency and as_read.day is not distinct from looked_up.day
)

select
    chosen.kind,
    cast(chosen.chosen_currency as varchar) as currency,
    chosen.day,
    looked_up.rate,
    sum(chosen.row_count) as row_count,
    sum(chosen.line_sum) as line_sum,
    sum(
        case
            when chosen.kind in $outgoing_kinds and chosen.is_chosen_negative <> chosen.is_reversal
                then -chosen.chosen_amount
            else chosen.chosen_amount
        end
    ) as shown_amount
from chosen
left join looked_up on chosen.chosen_currency = looked_up.currency and chosen.day is not distinct from looked_up.day
group by all
