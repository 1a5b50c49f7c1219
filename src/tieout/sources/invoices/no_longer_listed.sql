-- One row for each invoice that a later export lacks, though it has invoices of days on both sides.
-- It was deleted, or the export was filtered. A list of open invoices alone rightly lacks those that were paid.
with files as (
    select
        file, is_credit_note,
        min(issued) as first_day,
        max(issued) as last_day,
        max(latest_in_file) as latest_in_file,
        bool_or(open_amount = 0) as lists_paid
    from invoice_versions_ranked
    where stage >= 2
    group by file, is_credit_note
),

sharing as (
    select distinct
        here.file,
        there.file as other_file
    from invoice_versions_ranked as here
    inner join invoice_versions_ranked as there
        on here.number = there.number and here.is_credit_note = there.is_credit_note and here.file <> there.file
),

covered as (
    select
        invoices.number, invoices.is_credit_note, invoices.file, invoices.line, invoices.issued, invoices.currency,
        invoices.total as amount,
        later.file as lacking_file,
        later.latest_in_file
    from invoice_versions_ranked as invoices
    inner join sharing on invoices.file = sharing.file
    inner join files as later on sharing.other_file = later.file and invoices.is_credit_note = later.is_credit_note
    where
        invoices.recency = 1 and invoices.stage = 2
        and invoices.issued > later.first_day and invoices.issued < later.last_day
        and later.latest_in_file >= invoices.latest_in_file
        and (later.lists_paid or invoices.open_amount is distinct from 0)
)

select covered.*
from covered
anti join invoice_versions_ranked as listed
    on covered.lacking_file = listed.file and covered.number = listed.number
qualify row_number() over (partition by covered.number order by covered.latest_in_file, covered.lacking_file) = 1
