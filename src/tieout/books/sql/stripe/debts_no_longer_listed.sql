-- One row for each of Stripe's invoices that is still owed as a signed close has it, and that no export has, though one
-- has invoices of days on both sides. That export was filtered, so the invoice may have been voided or written off.
with exports as (
    select account, currency, file, min(issued) as first_day, max(issued) as last_day from stripe_invoices
    where not is_put_away
    group by account, currency, file
)

select
    debts.account, debts.id, debts.number, debts.customer, debts.owed, debts.currency,
    debts.file || ':' || debts.line as location,
    min(exports.file) as lacking_file
from stripe_debts as debts
anti join source_stripe_invoices on debts.id = source_stripe_invoices.id
inner join exports
    on
        debts.account = exports.account and debts.currency = exports.currency
        and debts.issued > exports.first_day and debts.issued < exports.last_day
where debts.day = $closing_day
group by all
