-- One row for each entry whose tax is split out in a close signed without books, which has only the tax's value.
-- Stored as a view.
select *, sign(amount) * share(tax_value, abs(value), abs(amount), currency) as tax
from movements_without_books
where tax_value <> 0 and disposition = 'counted' and not is_receipt
