-- One row for each run of days of service on an invoice of the package, with its part of the invoice's value without
-- tax. An invoice that Stripe has too may take its days from there. A credit note has a schedule of its own only if it
-- is on no invoice.
with runs as (
    select number, is_credit_note, first_day, last_day, weight from source_services
    union all
    select stripe_invoices.number, false, stripe_invoices.first_day, stripe_invoices.last_day, 1 from stripe_invoices
    anti join source_services on stripe_invoices.number = source_services.number
    where stripe_invoices.is_in_package
),

running as (
    select
        *,
        sum(weight) over (partition by number, is_credit_note) as whole,
        sum(weight) over (partition by number, is_credit_note order by first_day, last_day) as up_to,
        up_to - weight as before  -- noqa: RF02
    from runs
),

valued as (
    select
        running.*, documents.customer, documents.issued, documents.total, documents.currency, documents.file,
        documents.line,
        coalesce(documents.rate, signed_rates.rate) as its_rate,
        rounded_product(documents.total, its_rate, $decimals)
        - rounded_product(coalesce(documents.tax, 0), its_rate, $decimals) as net_value
    from running
    inner join documents on running.number = documents.number and running.is_credit_note = documents.is_credit_note
    left join signed_rates
        on running.number = signed_rates.number and running.is_credit_note = signed_rates.is_credit_note
    anti join placed_credits on running.is_credit_note and running.number = placed_credits.note
    where running.first_day is not null and running.whole <> 0
)

select
    if(is_credit_note, 'credit note ', '') || number as invoice,
    number, customer, issued, first_day, last_day, total, currency, file, line,
    pro_rata(net_value, up_to, whole, $decimals) - pro_rata(net_value, before, whole, $decimals) as value,
    if(is_credit_note, 'refunds', 'sales') as earned_in,
    $deferral_journal as journal
from valued
