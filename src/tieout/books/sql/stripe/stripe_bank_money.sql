-- One row for each line at the bank that pays one of Stripe's invoices, today's or as signed.
with today as (
    select stripe_receipts.invoice, lines.id, lines.day, lines.amount, lines.file, lines.line
    from saved_movements as lines
    inner join stripe_receipts on lines.account = stripe_receipts.account and lines.id = stripe_receipts.id
    where lines.kind = 'bank_lines'
)

select * from today
union all
select
    signed_pairs.item, signed_pairs.id, min(signed_pairs.dated), sum(signed_pairs.amount), min(signed_pairs.file),
    min(signed_pairs.line)
from signed_pairs
semi join signed_entries
    on
        signed_pairs.account = signed_entries.account and signed_pairs.id = signed_entries.id
        and signed_entries.is_put_away
where signed_pairs.kind = 'stripe_receipts'
group by signed_pairs.item, signed_pairs.id
having sum(signed_pairs.amount) <> 0
union all
select invoice, id, day, amount, file, line from earlier_money
where kind = 'bank_lines' and invoice not in (select today.invoice from today)
