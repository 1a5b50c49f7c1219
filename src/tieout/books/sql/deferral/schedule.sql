-- One row for each service and each of `schedule_months` in which some of it is deferred. Opening, plus invoiced, less
-- taken back and earned, is closing. Days of service before the invoice's date are earned on that date.
with spread as not materialized (
    select
        services.*, months.starts, months.ends,
        services.issued >= months.starts as is_new,
        coalesce(at_start.value_left, services.value) as value_at_start,
        coalesce(at_end.value_left, services.value) as value_at_end,
        coalesce(at_end.shares_so_far, 0) - coalesce(at_start.shares_so_far, 0) as taken_back
    from services
    inner join schedule_months as months on services.issued <= months.ends and services.last_day >= months.starts
    left join deferred_shares as at_start
        on
            services.invoice = at_start.invoice and services.first_day = at_start.first_day
            and services.last_day = at_start.last_day
            and months.starts > at_start.day and months.starts <= at_start.next_day
    left join deferred_shares as at_end
        on
            services.invoice = at_end.invoice and services.first_day = at_end.first_day
            and services.last_day = at_end.last_day
            and months.ends >= at_end.day and (months.ends < at_end.next_day or at_end.next_day = '9999-12-31')
),

balances as not materialized (
    select
        *,
        if(is_new, 0, unearned(value_at_start, first_day, last_day, starts - 1, $decimals)) as opening,
        if(is_new, value, 0) as invoiced,
        unearned(value_at_end, first_day, last_day, ends, $decimals) as closing
    from spread
)

select
    invoice, number, customer, issued, first_day, last_day, earned_in, journal, file, line, starts, ends,
    cast(opening as decimal(18, 4)) as opening,
    invoiced,
    cast(taken_back as decimal(18, 4)) as taken_back,
    cast(balances.opening + invoiced - balances.taken_back - balances.closing as decimal(18, 4)) as earned,
    cast(closing as decimal(18, 4)) as closing
from balances
