-- One row for each invoice and credit note that counts, with its rate and what has cleared it other than a receipt.
-- A credit note's amounts are negative.
select
    source_invoices.*,
    day_rates.rate,
    coalesce(clearings.in_package, 0) as cleared_in_package,
    coalesce(clearings.written_off, 0) as written_off,
    clearings.role as written_off_to,
    clearings.named
from source_invoices
left join day_rates on source_invoices.currency = day_rates.currency and source_invoices.issued = day_rates.day
left join clearings
    on source_invoices.number = clearings.number and source_invoices.is_credit_note = clearings.is_credit_note
where source_invoices.status = 'owed'
