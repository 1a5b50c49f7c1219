-- One row for each version of an invoice that is behind the one which stands, though its file is no earlier.
-- Either a payment or a void was taken off again, or the export of fewer days was made later. Nothing says which.
with behind as (
    select
        here.number, here.file, here.line, here.row_order, here.currency, here.issued, here.latest_in_file,
        there.file as other_file,
        there.latest_in_file as latest_in_other,
        there.stage = 3 as is_voided,
        if(there.stage = 3, here.total, there.settled - here.settled) as amount
    from invoice_versions_ranked as here
    inner join invoice_versions_ranked as there
        on here.number = there.number and here.is_credit_note = there.is_credit_note
    where
        there.recency = 1 and here.stage = 2
        and (there.stage = 3 or (there.stage = 2 and here.open_amount is not null and here.settled < there.settled))
)

select behind.*, behind.latest_in_file > behind.latest_in_other as is_later
from behind
where
    behind.latest_in_file > behind.latest_in_other
    or (
        -- Of two that end on one day, each is ahead of the other on some invoice.
        behind.latest_in_file = behind.latest_in_other
        and exists (
            select 1 from behind as crossed
            where crossed.file = behind.other_file and crossed.other_file = behind.file
        )
    )
