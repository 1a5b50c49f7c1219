-- One row for each version of an invoice. The one whose `recency` is 1 stands.
-- An invoice moves on from draft to owed to voided, and more of it is settled. A number that one file shows both
-- voided and live was used again, and the voided invoice then yields wherever it is shown.
with used_again as (
    select distinct number, is_credit_note, issued, total, true as yields
    from invoice_versions
    qualify is_void and count(*) over (partition by file, number, is_credit_note) > 1
)

select
    versions.*,
    row_number() over (
        partition by versions.number, versions.is_credit_note
        order by
            used_again.yields asc nulls first,
            versions.stage desc,
            versions.settled desc,
            (versions.open_amount is null) asc,
            versions.latest_in_file desc,
            versions.row_order desc
    ) as recency
from invoice_versions as versions
left join used_again
    on
        versions.number = used_again.number and versions.is_credit_note = used_again.is_credit_note
        and versions.issued = used_again.issued and versions.total = used_again.total and versions.is_void
