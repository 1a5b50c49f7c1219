-- One row for each currency of invoices that have no value and bear on these books, with the first of them.
with lacking as (
    select currency, issued, file, line from services
    where value is null and last_day > $first_opening_day
    union all
    select currency, issued, file, line from stripe_documents
    where
        value is null
        and id in (
            select stripe_events.invoice from stripe_events
            where stripe_events.day > $first_opening_day
            union
            select stripe_debts.id from stripe_debts
            where stripe_debts.day >= $first_opening_day and stripe_debts.owed_value is null
        )
)

select currency, min(issued) as day, min_by(file || ':' || line, (issued, file, line)) as location
from lacking
group by currency
order by currency
