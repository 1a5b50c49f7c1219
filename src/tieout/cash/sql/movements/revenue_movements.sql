-- One row for each movement of revenue that moved money, with the ledger's verdict and value.
-- It `moves_balance` if an account's export holds it, and then has that account's amount. A shop's takings on other
-- gateways, and those of our own tables, are in no account that can be proved. Nor does a receipt move a balance: it is
-- a part of a bank line, which is a movement of its own.
-- Stored as a view.
with in_accounts as not materialized (
    select * from cash
    where kind in $revenue_kinds
),

judged as not materialized (
    select * replace (cast(kind as varchar) as kind, cast(disposition as varchar) as disposition) from ledger
),

details as (
    select kind, file, line, account, amount, tax
    from taken_movements
    where gateway is not null or tax <> 0
),

receipts as (
    select kind, id, file, account, cash_id
    from source_movements
    where cash_id is not null
)

select
    judged.kind,
    coalesce(in_accounts.account, receipts.account, details.account, $tables_account) as account,
    judged.id,
    nullif(coalesce(in_accounts.id, receipts.cash_id), judged.id) as cash_id,
    receipts.id is not null as is_receipt,
    judged.day,
    in_accounts.account_day,
    coalesce(in_accounts.amount, judged.amount) as amount,
    coalesce(in_accounts.currency, judged.currency) as currency,
    judged.rate,
    judged.value,
    sign(judged.amount) * rounded_product(abs(details.tax), judged.rate, $decimals) as tax_value,
    judged.disposition,
    in_accounts.account is not null as moves_balance,
    judged.order_id,
    judged.canonical_customer_id,
    in_accounts.paid_in,
    judged.file,
    judged.line
from judged
left join in_accounts
    on judged.line = in_accounts.line and judged.file = in_accounts.file and judged.kind = in_accounts.kind
left join details on judged.line = details.line and judged.file = details.file and judged.kind = details.kind
left join receipts on judged.id = receipts.id and judged.file = receipts.file and judged.kind = receipts.kind
where judged.disposition = 'counted' or in_accounts.account is not null
