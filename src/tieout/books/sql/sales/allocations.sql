-- One row for each entry and each invoice that it pays, or takes a payment back from, or credit note that it pays.
-- `amount` is a part of `whole`, in the currency that was paid, and `settles` is in the invoice's.
-- A bank line's part is an entry of its own.
with invoices as (
    select *, if(is_credit_note, 'credit_notes', 'invoices') as kind from source_invoices
)

select
    links.kind,
    links.account,
    links.id,
    if(links.kind = 'bank_lines', concat_ws(' ', links.account, links.id, 'for', invoices.number), links.id)
        as entry_id,
    invoices.number,
    invoices.is_credit_note,
    invoices.customer,
    invoices.email,
    invoices.issued,
    invoices.currency as invoice_currency,
    invoices.file as invoice_file,
    invoices.line as invoice_line,
    links.whole,
    min(links.position) as position,
    cast(sum(links.amount) as decimal(18, 4)) as amount,
    cast(sum(links.settles) as decimal(18, 4)) as settles
from links
inner join invoices on links.target_kind = invoices.kind and links.target_id = invoices.number
group by all
