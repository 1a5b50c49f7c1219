-- One row for each kind, currency and day of the movements as read, with the rate that they should have.
-- This is the tie-out's own side: it takes no sign, rate or figure from the rules.
with stated as (
    select
        kind,
        cast(currency as varchar) as currency,
        day,
        sum(row_count) as row_count,
        sum(line_sum) as line_sum,
        sum(
            case when kind in $outgoing_kinds and is_negative <> is_reversal then -amount else amount end
        ) as shown_amount
    from amounts_as_read
    group by all
)

select
    stated.*,
    max_by(rates.rate, coalesce(rates.day, date '1900-01-01')) as rate
from stated
left join rates
    on
        stated.currency = rates.currency
        and (rates.day is null or (stated.day >= rates.day and stated.day <= rates.day + $max_age_days))
group by all
