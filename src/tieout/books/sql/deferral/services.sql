-- One row for each run of days over which an invoice is earned. `value` is without tax, and in the company's currency
-- at the invoice's own rate, which never changes.
-- Stored as a view.
with united as not materialized (
    select * from package_services
    union all by name
    select
        id as invoice, number, customer, issued, first_day, last_day, total, currency, file, line,
        value - tax_value as value, 'sales' as earned_in, account as journal
    from stripe_documents
)

select * replace (cast(value as decimal(18, 4)) as value) from united
where issued <= $closing_day and last_day >= greatest(first_day, issued) and value is distinct from 0
