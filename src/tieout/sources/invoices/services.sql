-- One row for each run of days of service on an invoice, and one for its lines that have none, with their amount
-- without tax. They are those of the latest version that states any.
-- Where a list does not give its lines' amounts, the whole invoice runs from the first of their days to the last.
with stating as (
    select * from $lines
    qualify recency = min(recency) filter (first_day is not null) over (partition by number, is_credit_note)
)

select
    number, is_credit_note, min(first_day) as first_day, max(last_day) as last_day,
    sum(if(lacks_amount, 1, coalesce(line_amount, 0) - if(is_xero, 0, coalesce(line_tax, 0)))) as weight,
    min(file) as file, min(line) as line, min(row_order) as row_order
from stating
group by number, is_credit_note, if(lacks_amount, null, (stating.first_day, stating.last_day))
