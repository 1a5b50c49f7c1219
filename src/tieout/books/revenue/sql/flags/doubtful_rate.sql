-- One row for each rate that its source doubts and that a counted movement of the period took, with the money that it
-- converted, whichever way that went. A rate that stands on several days is shown on the earliest.
with doubted as (
    select
        currency,
        rate,
        min_by(file, coalesce(day, date '1900-01-01')) as file,
        min_by(line, coalesce(day, date '1900-01-01')) as line,
        min_by(doubt, coalesce(day, date '1900-01-01')) as doubt
    from rates
    where doubt is not null
    group by currency, rate
)

select
    'fx_rates' as subject,
    doubted.file,
    doubted.line,
    doubted.currency as id,
    cast(null as varchar) as order_id,
    doubted.currency,
    doubted.doubt as detail,
    sum(abs(ledger_totals.shown_amount)) as amount,
    sum(abs(ledger_totals.shown_value)) as value
from ledger_totals
inner join doubted on ledger_totals.currency = doubted.currency and ledger_totals.rate = doubted.rate
where ledger_totals.disposition = 'counted' and ledger_totals.is_in_period
group by doubted.file, doubted.line, doubted.currency, doubted.doubt
