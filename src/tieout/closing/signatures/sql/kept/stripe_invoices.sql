-- One row for each of Stripe's invoices that bears on the days up to the period's end, and that no signed close has in
-- this form. A later close reads it here for as long as it is open, deferred, or may be refunded.
with known as (
    select stripe_invoices.*, stripe_documents.value, stripe_documents.written_off_on from stripe_invoices
    left join stripe_documents on stripe_invoices.id = stripe_documents.id
    where
        not stripe_invoices.is_put_away
        and (
            stripe_invoices.issued <= $last_day
            or stripe_invoices.id in (select stripe_debts.id from stripe_debts)
        )
)

select $kept_columns from known  -- noqa: RF02
anti join signed_stripe_invoices as signed on known.id = signed.id and $is_as_signed
