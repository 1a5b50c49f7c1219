-- One row for each of Stripe's invoices that is owed when the books open, and for each customer's credit then: a
-- ledger that was kept from the cash has neither in its sales. And one for the tax that such a ledger lacks: that on
-- the invoices of the months that an earlier release signed, and on those that were open before them.
with taxes as (
    select account, currency, tax, tax_value from stripe_events
    where day > $chain_eve and day <= $first_opening_day
    union all
    select account, currency, pro_rata_in(currency, tax, owed, total), pro_rata(tax_value, owed, total, $decimals)
    from stripe_debts
    where day = $chain_eve
)

select
    'stripe_receivables' as debit, 'sales' as credit, owed as amount, currency, owed_value as value, account, id, file,
    line, 'Owed on Stripe''s invoices' as description
from stripe_debts
where day = $first_opening_day
union all
select 'sales', 'stripe_credit', amount, currency, value, account, customer_id, file, line, 'Customers'' credit'
from stripe_credit_held
where day = $first_opening_day
union all
select 'sales', 'tax', sum(tax), currency, sum(tax_value), account, null, null, null, 'Tax in Stripe''s invoices'
from taxes
group by account, currency
having sum(tax_value) <> 0
