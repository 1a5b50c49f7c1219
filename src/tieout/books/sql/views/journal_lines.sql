-- One row for each line of the journals: the postings that the package lacks, by month and processor.
select
    journal_month, journal, is_prior, journal_role, journal_holder, journal_text,
    max(day) as last_day,
    sum(value) as debit
from postings
where journal is not null
group by journal_month, journal, is_prior, journal_role, journal_holder, journal_text
having debit <> 0
order by
    journal_month, journal, is_prior, bool_or(is_debit_side) <> (journal = 'writeoff'),
    min(coalesce($kind_order, 99)), journal_role in ('tax', 'gift_cards'), journal_text, journal_role, journal_holder
