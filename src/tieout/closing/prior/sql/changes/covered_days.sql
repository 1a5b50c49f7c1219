-- One row for each run of days for which a file should have all the rows of an account. A download may start during
-- its first day. One that was signed under its name went on to the end of its last month.
with files as (
    select account, file, min(day) as first_day, max(day) as last_day from saved_movements
    group by all
    union all
    select 'invoices', file, min(issued), max(issued) from source_invoices
    group by file
)

select account, first_day + 1 as first_day, last_day from shown_days
union all
select account, first_day + 1, if(file in (select signed_files.file from signed_files), last_day(last_day), last_day)
from files
where not starts_with(file, 'closes/')
