-- One row for each thing that takes from an invoice with days of service, with its `share` of what is still deferred.
-- It takes the same part of the invoice's value as it is of its total. What is left, `value_left`, is earned over all
-- the days as if that had been the value from the first, until `next_day`, when something else takes from it.
with reductions as (
    select invoice, position, role, description, day, served_through, amount, id, file, line from stripe_reductions
    where served_through is not null
    union all by name
    select * from package_reductions
),

running as (
    select
        services.* exclude (file, line),  -- noqa: RF02
        reductions.role, reductions.description, reductions.served_through, reductions.id, reductions.file,
        reductions.line,
        greatest(reductions.day, services.issued) as day,
        lead(greatest(reductions.day, services.issued), 1, date '9999-12-31') over in_order as next_day,
        sum(reductions.amount) over in_order as taken,
        taken - reductions.amount as taken_before  -- noqa: RF02
    from services
    inner join reductions on services.invoice = reductions.invoice
    where reductions.day <= $closing_day and services.total > 0
    window in_order as (
        partition by services.invoice, services.first_day, services.last_day
        order by reductions.day, reductions.position rows unbounded preceding
    )
),

bounded as (
    select
        * replace (greatest(0, least(total, taken)) as taken, greatest(0, least(total, taken_before)) as taken_before)
    from running
),

valued as (
    select
        *,
        value - pro_rata(value, taken, total, $decimals) as value_left,
        value - pro_rata(value, taken_before, total, $decimals) as value_before
    from bounded
)

select
    * exclude (taken, taken_before, value_before),
    unearned(value_before, first_day, last_day, served_through, $decimals)
    - unearned(value_left, first_day, last_day, served_through, $decimals) as share,
    sum(share) over (partition by invoice, first_day, last_day order by day) as shares_so_far
from valued
