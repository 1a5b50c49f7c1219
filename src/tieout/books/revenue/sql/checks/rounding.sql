-- One row for each movement whose value is not its exact worth, rounded half away from zero.
-- Each row is bound by itself, so no error can pass as the rounding of many.
with exact as (
    select
        file,
        line,
        shown_value,
        shown_amount * cast(rate as decimal(19, 12)) as worth,
        case when shown_amount < 0 then worth - shown_value else shown_value - worth end as rounded_outward
    from ledger
)

select
    'the value of ' || file || ':' || line as subject,
    worth as expected,
    shown_value as found
from exact
where
    rounded_outward > $half_unit
    or rounded_outward <= -$half_unit
    or (worth is null) <> (shown_value is null)
