-- One row for each row of an invoice or a credit note, with the sign that its amounts need.
-- A list may not say what is a credit note, or may give its amounts without their sign.
select
    *,
    is_called_credit or sum(total) over document < 0 as is_credit_note,
    if(is_called_credit and sum(total) over document > 0, -1, 1) as sign,
    coalesce(standing in ('voided', 'deleted'), false) as is_void
from invoice_rows
window document as (partition by file, number, issued, is_called_credit)
