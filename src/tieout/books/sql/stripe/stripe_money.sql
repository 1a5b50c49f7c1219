-- One row for each payment, refund and chargeback on the charge of one of Stripe's invoices, today's or as signed.
-- `settles` is its amount in the invoice's currency. Money that was converted is all that was due if it is as much as
-- the charge. Otherwise it is converted back at its day's rate, or else at the charge's, up to what was due.
with movements as not materialized (
    select kind, account, id, order_id, day, amount, currency, value, file, line from saved_movements
    where disposition = 'counted' and not is_receipt
    union all
    select kind, account, id, order_id, day, amount, currency, value, file, line from put_away_movements
    where disposition = 'counted' and not is_receipt
),

earlier as (
    select earlier_money.* from earlier_money
    anti join movements on earlier_money.kind = movements.kind and earlier_money.id = movements.id
    anti join movements as renamed
        on
            earlier_money.kind = renamed.kind and earlier_money.order_id = renamed.order_id
            and earlier_money.day = renamed.day and earlier_money.amount = renamed.amount
    where earlier_money.kind <> 'bank_lines'
),

entries as not materialized (
    select kind, account, id, order_id, day, amount, currency, value, file, line from movements
    union all
    select kind, account, id, order_id, day, amount, currency, value, file, line from earlier
),

on_invoices as not materialized (
    select
        entries.*, stripe_invoices.id as invoice, stripe_invoices.due, stripe_invoices.currency as invoice_currency
    from entries
    inner join stripe_invoices on entries.order_id = stripe_invoices.charge
    where stripe_invoices.is_posted
),

signed as (
    select kind, id, sum(amount) as amount, sum(credit_amount) as settles from signed_invoicing_pairs
    where rule = 'invoice_charges' and currency <> credit_currency
    group by all
    union all
    select kind, id, amount, settles from earlier_money
),

converted as (
    select
        money.*,
        max(money.amount) filter (money.kind not in $outgoing_kinds) over (partition by money.invoice) as charged,
        rounded_product(money.due, day_rates.rate, $decimals) as due_that_day,
        signed.settles as settles_as_signed
    from on_invoices as money
    left join day_rates on money.invoice_currency = day_rates.currency and money.day = day_rates.day
    left join signed on money.kind = signed.kind and money.id = signed.id and money.amount = signed.amount
    where money.currency <> money.invoice_currency
)

select
    invoice, kind, account, id, order_id, day, amount, currency, value, file, line, invoice_currency, amount as settles
from on_invoices
where currency = invoice_currency
union all
select
    invoice, kind, account, id, order_id, day, amount, currency, value, file, line, invoice_currency,
    cast(greatest(-due, least(due, case
        when abs(amount) = charged then sign(amount) * due
        else coalesce(
            pro_rata_in(invoice_currency, due, value, due_that_day), settles_as_signed,
            pro_rata_in(invoice_currency, due, amount, charged), 0
        )
    end)) as decimal(18, 4))
from converted
