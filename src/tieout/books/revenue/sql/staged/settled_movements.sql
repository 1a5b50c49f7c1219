-- One row for each movement, in the currency that it is to be taken in. That is the one it was charged in, unless
-- the processor says what it settled, and either that is in the reporting currency or the charge has no rate that day.
-- Stored as a view.
with converted_days as (
    select distinct
        currency,
        day
    from movements_as_read
    where settled_amount is not null
),

unrated_days as (
    select converted_days.*
    from converted_days
    anti join rate_spans
        on
            converted_days.currency = rate_spans.currency
            and (converted_days.day is null or converted_days.day between rate_spans.first_day and rate_spans.last_day)
),

judged as (
    select
        movements_as_read.*,
        (unrated_days.currency is not null or movements_as_read.settled_currency = $currency)
        and movements_as_read.settled_amount is not null
        and movements_as_read.settled_currency is not null as takes_settled
    from movements_as_read
    left join unrated_days
        on
            movements_as_read.currency = unrated_days.currency
            and movements_as_read.day is not distinct from unrated_days.day
)

select
    * exclude (amount, currency, takes_settled),
    case when takes_settled then settled_amount else amount end as amount,
    case when takes_settled then settled_currency else currency end as currency
from judged
