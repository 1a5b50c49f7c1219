-- One row for each credit note's part on an invoice of the package, and for each write-off as it now stands.
-- A write-off falls at the end of the period that first posted it, after that day's service.
with first_posted as (
    select item, min(dated) as day from signed_pairs
    where rule = 'write_offs' and debit = 'bad_debts'
    group by item
)

select
    placed_credits.invoice, placed_credits.position, 'refunds' as role, 'Credit notes' as description,
    documents.issued as day, documents.issued - 1 as served_through, placed_credits.amount,
    placed_credits.note as id, documents.file, documents.line
from placed_credits
inner join documents on placed_credits.note = documents.number and documents.is_credit_note
union all
select
    documents.number, 0, 'bad_debts', 'Write-offs', coalesce(first_posted.day, $closing_day),
    coalesce(first_posted.day, $closing_day), documents.written_off, documents.number, documents.file, documents.line
from documents
left join first_posted on documents.number = first_posted.item
where documents.written_off <> 0 and documents.written_off_to = 'bad_debts'
