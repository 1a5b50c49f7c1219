-- One row for each invoice and credit note up to the period's end that no signed close has in this form.
with lines as (
    select number, is_credit_note, list(struct_pack(description, placement, amount, tax) order by row_order) as lines
    from source_invoice_lines
    group by all
)

select source_invoices.* exclude (source, account, batch), lines.lines  -- noqa: RF02
from source_invoices
left join lines on source_invoices.number = lines.number and source_invoices.is_credit_note = lines.is_credit_note
where source_invoices.issued <= $last_day and $is_new
