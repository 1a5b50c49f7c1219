-- One row for each of Stripe's invoices that is posted, with its value and what became of it.
-- One in a foreign currency takes its charge's rate if it was paid on its day. Otherwise it takes that day's rate, or
-- the value that it was signed at, or else its charge's rate after all.
-- `unseen` is what Stripe calls paid, beyond the money that the files show.
-- A write-off with no date falls at the end of the first period that is not signed.
with money as not materialized (
    select invoice, day, settles, value from stripe_money
    where kind not in $outgoing_kinds
    union all
    select invoice, day, amount, null from stripe_bank_money
),

receipts as (
    select
        invoice, max(day) as last_day, min(day) as day, sum(settles) as settles, sum(value) as value
    from money
    where settles > 0
    group by invoice
),

valued as not materialized (
    select
        invoices.*,
        day_rates.rate,
        if(invoices.currency = $currency, null, pro_rata(receipts.value, invoices.total, receipts.settles, $decimals))
            as value_as_charged,
        cast(
            case
                when invoices.currency = $currency or invoices.total = 0 then invoices.total
                when invoices.is_put_away and invoices.signed_value is not null then invoices.signed_value
                else coalesce(
                    if(receipts.day = invoices.issued, value_as_charged, null),
                    rounded_product(invoices.total, day_rates.rate, $decimals), invoices.signed_value, value_as_charged
                )
            end as decimal(18, 4)
        ) as value,
        greatest(
            if(invoices.status = 'paid', invoices.due, coalesce(invoices.amount_paid, 0))
            - coalesce(receipts.settles, 0),
            0
        ) as unseen,
        receipts.last_day as last_received_on
    from stripe_invoices as invoices
    left join receipts on invoices.id = receipts.invoice
    left join day_rates on invoices.currency = day_rates.currency and invoices.issued = day_rates.day
    where invoices.is_posted
)

select
    account, id, number, customer_id, customer, country, status, currency, charge, issued, first_day,
    last_day, total, applied, credited, due, unseen, starting_balance, rate, value, issued_at, voided_at, file, line,
    company_day(due_at) as due_on,
    coalesce(tax, 0) as tax,
    if(currency = $currency, coalesce(valued.tax, 0), coalesce(pro_rata(value, valued.tax, total, $decimals), 0))
        as tax_value,
    tax_rate_of(total - valued.tax, valued.tax, $half_unit) as tax_rate,
    if(unseen = 0, last_received_on, coalesce(company_day(paid_at), issued)) as paid_on,
    if(status = 'void', greatest(company_day(voided_at), issued), null) as voided_on,
    case
        when uncollectible_at is not null then greatest(company_day(uncollectible_at), issued)
        when signed_write_off is not null then signed_write_off
        when status = 'uncollectible' and $posts_write_offs and issued <= $closing_day then $closing_day
    end as written_off_on
from valued
