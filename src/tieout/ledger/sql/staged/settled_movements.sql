-- One row for each movement, in the currency that it is to be taken in. That is the one it was charged in, unless
-- the processor says what it settled, and either that is in the reporting currency or the charge has no rate that day.
-- Stored as a view.
with converted_days as (
    select distinct
        currency,
        day
    from stated_movements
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
        stated_movements.*,
        (unrated_days.currency is not null or stated_movements.settled_currency = $currency)
        and stated_movements.settled_amount is not null
        and stated_movements.settled_currency is not null as takes_settled
    from stated_movements
    left join unrated_days
        on
            stated_movements.currency = unrated_days.currency
            and stated_movements.day is not distinct from unrated_days.day
)

select
    kind,
    file,
    line,
    row_order,
    id,
    order_id,
    status,
    day,
    written_day,
    is_reversal,
    is_processor_record,
    case when takes_settled then settled_amount else amount end as amount,
    case when takes_settled then settled_currency else currency end as currency
from judged
