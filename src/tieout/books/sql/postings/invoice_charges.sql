-- One row for each payment, refund and chargeback on the charge of one of Stripe's invoices. It is no second sale.
select
    posted_entries.day,
    posted_entries.cash_role as debit,
    'stripe_receivables' as credit,
    posted_entries.amount, posted_entries.currency, posted_entries.value,
    stripe_money.settles as credit_amount,
    stripe_money.invoice_currency as credit_currency,
    posted_entries.kind, posted_entries.account, posted_entries.id, posted_entries.file, posted_entries.line,
    posted_entries.account as journal,
    if(posted_entries.kind not in $outgoing_kinds, 'Payments of invoices', 'Given back on invoices') as description
from posted_entries
inner join stripe_money
    on
        posted_entries.kind = stripe_money.kind and posted_entries.account = stripe_money.account
        and posted_entries.id = stripe_money.id
where not posted_entries.is_prior
