-- One row for each line of each version of an invoice. A list that repeats the total does not give its lines' amounts.
select
    signed.*,
    versions.recency,
    versions.recency = standing.recency_of_lines as is_taken,
    versions.is_repeated and versions.row_count > 1 and not signed.is_xero as lacks_amount
from invoice_rows_signed as signed
inner join invoice_versions_ranked as versions
    on
        signed.file = versions.file and signed.number = versions.number
        and signed.is_credit_note = versions.is_credit_note and signed.is_void = versions.is_void
inner join standing_invoices as standing
    on signed.number = standing.number and signed.is_credit_note = standing.is_credit_note
