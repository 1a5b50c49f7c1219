-- One row for each thing that has changed what is owed on one of Stripe's invoices, from its issue to the period's end.
-- It has the invoices that the period posts anything for, and those that are still owed. It is saved for `explain`.
with events as not materialized (
    select invoice, day, kind <> 'stripe_invoices' as is_later, description, amount, tax, id, file, line
    from stripe_events
    union all
    select
        invoice, day, true, if(kind in $outgoing_kinds, 'Given back on invoices', 'Payments of invoices'), -settles, 0,
        id, file, line
    from stripe_money
    union all
    select invoice, day, true, 'Paid at the bank', -amount, 0, id, file, line from stripe_bank_money
),

of_the_period as (
    select invoice from events
    where day between $first_day and $closing_day or id in (select prior_pairs.id from prior_pairs)
    union
    select id from stripe_debts
    where day = $closing_day
    union
    select invoice from schedule
    where ends > $opening_day
)

select
    events.invoice, documents.number, documents.customer, documents.first_day, documents.last_day, documents.currency,
    events.day, events.is_later, events.description, events.id, events.file, events.line,
    cast(events.amount as decimal(18, 4)) as amount,
    cast(events.tax as decimal(18, 4)) as tax
from events
semi join of_the_period on events.invoice = of_the_period.invoice
inner join stripe_documents as documents on events.invoice = documents.id
where events.day <= $closing_day
