-- One row for each entry of revenue that moved money, with its verdict and its value.
-- It `moves_balance` if an account's export holds it, and then has that account's amount. A shop's takings on other
-- gateways, and those of our own tables, are in no account that can be proved. Nor does a receipt move a balance: it is
-- a part of a bank line, which is an entry of its own.
-- Stored as a view.
select
    cast(kind as varchar) as kind,
    account,
    id,
    cash_id,
    cash_id is not null as is_receipt,
    day,
    account_day,
    if(moves_balance, account_amount, amount) as amount,
    if(moves_balance, account_currency, cast(currency as varchar)) as currency,
    rate,
    value,
    cast(disposition as varchar) as disposition,
    moves_balance,
    order_id,
    canonical_customer_id,
    paid_in,
    file,
    line
from revenue_entries
where disposition = 'counted' or moves_balance or cash_id is not null
