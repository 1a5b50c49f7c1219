-- One row for each entry of a processor that is no revenue: a fee, a payout, a reserve and so on.
-- Money on its way to or from another account of the firm is an item in transit, until its bank line arrives. A payout
-- that failed closes its own item, unless it had arrived and the bank sent it back.
-- Withheld tax has its sale as its item, by which a later close finds its order.
with signed_roles as (
    select account, id, min(credit) as credit from signed_pairs
    where kind = 'pair_differences'
    group by all
),

entries as not materialized (
    select
        posted_entries.*,
        withheld_bands.country,
        withheld_bands.tax_rate,
        withheld_bands.sale_id as withheld_from,
        coalesce(difference_roles.difference_role, signed_roles.credit) as difference_role
    from posted_entries
    left join withheld_bands
        on
            posted_entries.account = withheld_bands.account and posted_entries.id = withheld_bands.id
            and posted_entries.kind = withheld_bands.kind
    left join difference_roles
        on posted_entries.account = difference_roles.account and posted_entries.id = difference_roles.id
    left join signed_roles on posted_entries.account = signed_roles.account and posted_entries.id = signed_roles.id
),

banks as (
    select account from stated
    where role = 'bank'
)

select
    day,
    cash_role as debit,
    case
        when kind in ('fees', 'reserves', 'purchases') then kind
        when kind in ('payouts', 'failed_payouts', 'transfers') or paired_id is not null then 'in_transit'
        when kind = 'withheld_tax' then 'tax'
        when kind = 'conversions' then 'exchange_differences'
        when kind = 'pair_differences' then coalesce(difference_role, 'suspense')
        else 'suspense'
    end as credit,
    amount, currency, value, kind, account, is_prior, id, file, line, country, tax_rate,
    if(account in (select banks.account from banks), null, account) as journal,
    $kind_title as description,
    case
        when 'in_transit' not in (cash_role, credit) then withheld_from
        when kind = 'failed_payouts' and paired_id is not null then account || ' ' || id
        else account || ' ' || coalesce(payout_id, id)
    end as item
from entries
where disposition is null and kind <> 'bank_lines'
