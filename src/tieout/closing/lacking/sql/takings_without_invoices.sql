-- One row for each payment of the period that is on no invoice, at an account of Stripe's whose last invoice is of the
-- last signed close, where each of that close's payments was on one. Those that look like an invoice's are an exception
-- already, which asks for the same export.
with movements as not materialized (
    select account, day, amount, currency, file, line, order_id, kind, disposition from saved_movements
    union all
    select account, day, amount, currency, file, line, order_id, kind, disposition from put_away_movements
),

payments as not materialized (
    select movements.* from movements
    anti join invoiced_charges on movements.order_id = invoiced_charges.charge
    where movements.kind in $incoming_kinds and movements.disposition = 'counted' and movements.amount > 0
),

accounts as (
    select account from stripe_invoices
    group by account
    having
        bool_or(issued between $first_signed_day and $opening_day)
        and not bool_or(issued between $first_day and $last_day)
    except
    select account from payments
    where day between $first_signed_day and $opening_day
    except
    select account from money_on_no_invoice
    where not goes_back
)

select payments.day, payments.amount, payments.currency, payments.file, payments.line from payments
semi join accounts on payments.account = accounts.account
where payments.day between $first_day and $last_day
