-- One row for each shop or processor whose payments in this close wait as unapplied cash, with the first few of them.
select
    account,
    count(*) as payments,
    sum(value) as value,
    min_by(file || ':' || line, (day, file, line), 5) as first_rows
from posting_pairs
where credit = 'takings' and amount > 0 and account <> $tables_account
group by account
order by account
