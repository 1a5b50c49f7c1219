-- One row for each run of an account's exports that leaves out no day, where only their rows tell of its payouts.
with exports as (
    select account, file, min(date) as first_row, max(date) as last_row
    from cash
    where not is_implied and account in (select implied_payouts.account from implied_payouts)
    group by all
    having bool_or(kind not in ('payouts', 'failed_payouts'))
),

reached as (
    select
        *,
        max(last_row) over (
            partition by account order by first_row, file rows between unbounded preceding and 1 preceding
        ) as row_before
    from exports
),

numbered as (
    select
        *,
        count(*) filter (cast(left(first_row, 10) as date) - 1 > cast(left(row_before, 10) as date))
            over (partition by account order by first_row, file) as stretch
    from reached
)

select account, min(first_row) as first_row, max(last_row) as last_row
from numbered
group by account, stretch
