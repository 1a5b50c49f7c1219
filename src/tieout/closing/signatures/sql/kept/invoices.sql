-- One row for each invoice and credit note up to the period's end that no signed close has in this form.
with lines as (
    select number, is_credit_note, list(struct_pack(description, placement, amount, tax) order by row_order) as lines
    from source_invoice_lines
    group by all
),

services as (
    select
        number, is_credit_note,
        list(struct_pack(first_day, last_day, weight) order by first_day, last_day) as services
    from source_services
    group by all
)

select source_invoices.* exclude (source, account, batch), lines.lines, services.services, day_rates.rate  -- noqa: RF02
from source_invoices
left join lines on source_invoices.number = lines.number and source_invoices.is_credit_note = lines.is_credit_note
left join services
    on source_invoices.number = services.number and source_invoices.is_credit_note = services.is_credit_note
left join day_rates on source_invoices.currency = day_rates.currency and source_invoices.issued = day_rates.day
where source_invoices.issued <= $last_day and $is_new
