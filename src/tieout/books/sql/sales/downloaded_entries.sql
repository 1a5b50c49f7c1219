-- One row for each payment, refund and chargeback of the downloads, on the company's day.
-- The rules of revenue read the first columns, and pass the others on.
select
    kind, file, line, row_order, id, sale_id as order_id, status, currency, settled_currency, is_reversal,
    company_day(date) as day,
    if(kind in $outgoing_kinds, abs(amount), amount) as amount,
    if(kind in $outgoing_kinds, abs(settled_amount), settled_amount) as settled_amount,
    sale_key, sale_customer_id, sale_amount, sale_currency,
    sale_file, sale_line, account, cash_id, moves_balance, account_amount, account_currency, paid_in,
    if(moves_balance, cast(left(date, 10) as date), null) as account_day
from entries_with_sales
