-- One row for each payment, refund and chargeback on no invoice that stays as it was signed, though no file has it, and
-- each that a signed close split from before the start.
with on_no_invoice as (
    select unread_rows.* from unread_rows
    anti join signed_pairs on unread_rows.account = signed_pairs.account and unread_rows.id = signed_pairs.id
)

select kind, account, id, order_id as sale_id, day, amount, currency, value, rate, file, line from on_no_invoice
where disposition = 'counted' and not is_receipt
union
select kind, account, id, sale_id, day, entry_amount, currency, entry_value, rate, file, line from signed_splits
where paid_by = 'cash' and day < $first_signed_day
