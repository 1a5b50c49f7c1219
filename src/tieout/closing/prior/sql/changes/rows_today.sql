-- One row for each movement that today's files date in a signed period.
-- Before the horizon, only the bank's receipts are compared.
-- Stored as a view.
select
    kind,
    account,
    id,
    cash_id,
    is_receipt,
    day,
    amount,
    currency,
    value,
    rate,
    disposition,
    canonical_customer_id,
    moves_balance,
    order_id,
    payout_id,
    paid_in,
    file,
    line
from saved_movements
where kind <> 'bank_lines' and day between $first_signed_day and $last_signed_day and (day >= $horizon or is_receipt)
