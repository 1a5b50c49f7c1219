-- One row for each sum on one of Stripe's invoices, since the books opened, that no rule has an account for.
select
    events.kind, documents.account, documents.id, documents.number, documents.customer, documents.charge, events.day,
    -events.amount as amount, documents.currency, documents.file || ':' || documents.line as location
from stripe_documents as documents
inner join stripe_events as events on documents.id = events.invoice
where events.kind = 'paid_outside_stripe' and events.day > $first_opening_day
union all
select 'credit_unexplained', account, id, number, customer, null, day, amount, currency, file || ':' || line
from credit_from_elsewhere
where day > $first_opening_day
