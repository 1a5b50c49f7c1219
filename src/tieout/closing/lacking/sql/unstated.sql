-- One row for each currency, with the new documents up to the period's end that only exports without a column have,
-- since the day on which the firm first had that column. One with no day may be of any.
select
    currency,
    count(*) as document_count,
    sum(abs(total)) as amount,
    min_by(file, (file, line)) as file,
    min_by(line, (file, line)) as line
from $documents
where
    file in $files and total <> 0 and $is_unstated and $is_new
    and coalesce(day between $first_had and $last_day, day is null)
group by currency
order by currency
