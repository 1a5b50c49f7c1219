-- One row for each run of days for which a file should have all the rows of an account. A download may start during
-- its first day. One that was signed under its name went on as far as it did then, within its last month.
-- A processor may give its payouts in a file of their own, so a file covers them, the other rows, or both.
with stated_payouts as (
    select account, id from source_entries
    where kind in ('payouts', 'failed_payouts')
),

files as (
    select
        saved_movements.account, saved_movements.file,
        min(saved_movements.day) as first_day,
        max(saved_movements.day) as last_day,
        count(stated_payouts.id) > 0 as has_payouts,
        count(stated_payouts.id) < count(*) as has_others
    from saved_movements
    left join stated_payouts
        on saved_movements.account = stated_payouts.account and saved_movements.id = stated_payouts.id
    group by all
    union all
    select 'invoices', file, min(issued), max(issued), false, true from source_invoices
    group by file
),

signed_ends as (
    select file, max(last_day) as signed_to from signed_files
    group by file
)

select account, first_day + 1 as first_day, last_day, true as has_payouts, true as has_others from shown_days
union all
select
    files.account,
    files.first_day + 1,
    greatest(files.last_day, least(last_day(files.last_day), coalesce(signed_ends.signed_to, files.last_day))),
    files.has_payouts,
    files.has_others
from files
left join signed_ends on files.file = signed_ends.file
where not starts_with(files.file, 'closes/')
