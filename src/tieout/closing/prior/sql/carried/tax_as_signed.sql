-- One row for each signed invoice with tax whose amount is the same today, in exports that have no column for tax.
select signed_invoices.* from signed_invoices
semi join source_unstated
    on
        signed_invoices.number = source_unstated.number
        and signed_invoices.is_credit_note = source_unstated.is_credit_note and source_unstated.lacks = 'tax'
semi join source_invoices
    on
        signed_invoices.number = source_invoices.number
        and signed_invoices.is_credit_note = source_invoices.is_credit_note
        and signed_invoices.total = source_invoices.total and signed_invoices.currency = source_invoices.currency
where signed_invoices.tax is not null
