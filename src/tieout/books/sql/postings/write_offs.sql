-- One row for each invoice that a person wrote off, at the end of the first period that is not signed.
-- It is reversed when a credit note or a receipt takes its place, or the decision is taken out.
-- What the package had cleared already is a row of its own, in no journal. Once in a journal, it stays there.
with sides as (
    select
        number as item, currency, customer as party, file, line, written_off, cleared_in_package as in_package,
        written_off_to as debit, named, 0 as posted, 0 as posted_in_journal
    from documents
    where written_off <> 0 and issued <= $closing_day
    union all
    select item, currency, party, file, line, 0, 0, debit, named, amount, if(journal is null, 0, amount)
    from signed_pairs
    where rule = 'write_offs'
),

invoices as (
    select
        item, currency, debit, named,
        min(party) as party, arg_max(file, written_off) as file, arg_max(line, written_off) as line,
        least(greatest(sum(written_off - in_package), sum(posted_in_journal)), sum(written_off))
        - sum(posted_in_journal) as for_journal,
        sum(written_off - posted) as to_post
    from sides
    group by item, currency, debit, named
),

parts as (
    select *, cast(for_journal as decimal(18, 4)) as amount, 'writeoff' as journal from invoices
    union all
    select *, cast(to_post - for_journal as decimal(18, 4)), null from invoices
)

select
    $closing_day as day,
    parts.debit,
    parts.named,
    'receivables' as credit,
    rounded_product(parts.amount, day_rates.rate, $decimals) as value,
    parts.amount, parts.currency, parts.item as id, parts.item, parts.party, parts.file, parts.line, parts.journal,
    'write_offs' as kind,
    if(parts.debit = 'bad_debts', 'Write-off of ', 'Paid elsewhere, ') || parts.item as description
from parts
left join day_rates on parts.currency = day_rates.currency and day_rates.day = $closing_day
where parts.amount <> 0
