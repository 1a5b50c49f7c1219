-- One row for each movement of the signed days but a bank's line, as the last close that spoke of it has it.
select
    kind, account, id, cash_id, is_receipt, day, amount, currency, value, rate, disposition, canonical_customer_id,
    moves_balance, order_id, payout_id, paid_in, file, line, layout, signed_in
from ($kept)
where kind <> 'bank_lines'
