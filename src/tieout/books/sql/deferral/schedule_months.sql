-- One row for each run of days in the schedule: all before the books open, all that are signed, each month of the
-- period, and each month after it. A month in which the period starts or ends is cut there.
with months as (
    select
        cast(
            unnest(generate_series(
                date_trunc('month', $opening_day), cast(greatest(max(last_day), $closing_day) as timestamp),
                interval 1 month
            )) as date
        ) as day
    from services
),

ends as (
    select last_day(day) as day from months
    where last_day(day) > $opening_day
    union
    select unnest([$first_opening_day, $opening_day, $closing_day])
)

select coalesce(lag(day) over (order by day) + 1, date '0001-01-01') as starts, day as ends from ends
