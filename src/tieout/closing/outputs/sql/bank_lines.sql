-- One row for each of the period's lines at the bank, with what it was taken for, in words.
-- It reads only movements.parquet and postings.parquet, so it serves a saved close too.
with posted as (
    select * from posting_pairs
    where not is_prior and (debit = 'bank' or rule = 'decided_pairs')
),

meanings as (
    select
        account,
        id,
        rule = 'decided_pairs' as is_decided,
        case
            when rule = 'decided_pairs'
                then 'Posted to ' || coalesce(named, replace(credit, '_', ' ')) || ' by decision'
            when rule = 'invoice_payments' then description
            when kind = 'arrivals' then 'Payout: ' || item
            when credit = 'in_transit' then 'Transfer between own accounts'
            when credit = 'stripe_receivables' then 'Receipt for ' || item
            when credit = 'unapplied' then 'Not allocated'
            when credit = 'suspense' then 'In suspense'
            when credit = 'opening' then 'From before the start'
            when credit = 'other' then 'Other bank line'
        end as words
    from posted
),

-- A decision moves what was on no invoice, so it stands in place of those words.
standing as (
    select * from meanings
    where words is not null
    qualify
        words not in ('Not allocated', 'In suspense', 'Other bank line')
        or not bool_or(is_decided) over (partition by account, id)
),

taken as (
    select account, id, string_agg(distinct words, '; ' order by words) as taken_for from standing
    group by all
)

select
    saved_movements.day,
    saved_movements.account,
    trim(concat_ws(' ', saved_movements.party, saved_movements.text)) as text,
    saved_movements.amount,
    saved_movements.currency,
    coalesce(taken.taken_for, 'Nothing is posted') as taken_for,
    saved_movements.file,
    saved_movements.line,
    saved_movements.id
from saved_movements
left join taken on saved_movements.account = taken.account and saved_movements.id = taken.id
where saved_movements.kind = 'bank_lines' and saved_movements.is_in_period
