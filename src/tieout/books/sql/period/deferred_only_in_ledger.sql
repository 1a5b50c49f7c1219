-- One row if the deferred revenue that only the opening trial balance had is now another figure than was signed,
-- because invoices from before the start have come or changed. What they defer is part of the ledger's figure, as
-- far as that goes, and no addition to it. It is in the catch-up journal, as the change that it offsets is.
with signed as (
    select
        -sum(value) filter (kind = 'opening') as at_first,
        -sum(value) as so_far,
        min(file) as file,
        min(line) as line
    from signed_pairs
    where rule = 'opened_by_ledger' and debit = 'deferred'
    having count(*) > 0
),

changes as (
    select value, journal from changed_invoicing
    where rule = 'opening_deferrals'
    union all
    select value, null from signed_invoicing_pairs
    where rule = 'opening_deferrals' and kind <> 'opening'
),

shown_since as (
    select coalesce(sum(value), 0) as value, max(journal) as journal from changes
)

select
    $closing_day as day,
    $first_opening_day as dated,
    'deferred' as debit,
    'sales' as credit,
    cast(signed.so_far - greatest(signed.at_first - shown_since.value, 0) as decimal(18, 4)) as amount,
    $currency as currency,
    amount as value,  -- noqa: RF02
    shown_since.journal,
    signed.file,
    signed.line,
    true as is_prior,
    true as is_catch_up,
    'opened_by_ledger' as rule,
    'opening_invoices' as kind,
    'Deferred revenue that the ledger had already' as description
from signed
cross join shown_since
where amount <> 0  -- noqa: RF02
