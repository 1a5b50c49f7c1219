-- One row for each version of an invoice that the one which stands cannot have come from.
-- A contact may be renamed, and an invoice edited before it is paid. But then only progress can say which is later.
select
    here.*,
    there.file || ':' || there.line as other,
    there.total as other_total,
    there.customer as other_customer,
    there.currency as other_currency,
    there.issued as other_issued
from invoice_versions_ranked as here
inner join invoice_versions_ranked as there
    on here.number = there.number and here.is_credit_note = there.is_credit_note
where
    here.recency > 1 and there.recency = 1 and here.stage = 2 and there.stage >= 2
    and (
        (
            (here.total, here.currency) <> (there.total, there.currency)
            and there.stage = 2 and here.settled = there.settled
        )
        or (
            (here.issued <> there.issued or here.tax <> there.tax)
            and there.stage = 2 and here.settled = there.settled and here.latest_in_file = there.latest_in_file
        )
        or (here.customer <> there.customer and (here.total, here.issued) <> (there.total, there.issued))
    )
