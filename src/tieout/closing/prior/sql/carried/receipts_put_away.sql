-- One row for each signed receipt on an invoice, or refund of a credit note, that no file has any more.
select
    signed_pairs.item as number,
    signed_pairs.dated as day,
    bool_and(signed_pairs.amount < 0 and notes.number is not null) as is_credit_note,
    sum(coalesce(signed_pairs.credit_amount, signed_pairs.amount)) as amount,
    null as file, null as line, null as row_order
from signed_pairs
inner join signed_entries on signed_pairs.account = signed_entries.account and signed_pairs.id = signed_entries.id
left join signed_invoices as notes on signed_pairs.item = notes.number and notes.is_credit_note
where signed_entries.is_put_away and signed_pairs.rule = 'invoice_payments' and signed_pairs.credit = 'receivables'
group by signed_pairs.account, signed_pairs.id, signed_pairs.item, signed_pairs.dated
