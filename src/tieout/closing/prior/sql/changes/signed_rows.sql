-- One row for each movement as the signed closes have it, and whether today's files still know it in any form.
-- A file that is still read, byte for byte, has lost no row: the rules may only take it otherwise.
-- A pair's difference is known only while both its ends are.
with known_ids as (
    select kind, id from saved_movements
    union
    select cast(kind as varchar), id from ledger
    union
    select kind, id from source_entries
    where kind in $revenue_kinds
),

known_cash as (select distinct account, id from cash)

select
    as_signed.* replace (coalesce(as_signed.layout, signed_files.layout, '') as layout),
    if(
        as_signed.kind = 'pair_differences',
        known_cash.id is not null and signed_alone.id is null,
        coalesce(signed_files.is_still_read, false) or known_ids.id is not null or known_cash.id is not null
    ) as is_known
from as_signed
left join signed_files on as_signed.signed_in = signed_files.signed_in and as_signed.file = signed_files.file
left join known_ids on as_signed.kind = known_ids.kind and as_signed.id = known_ids.id
left join signed_alone on as_signed.account = signed_alone.account and as_signed.id = signed_alone.id
left join known_cash
    on as_signed.account = known_cash.account and coalesce(as_signed.cash_id, as_signed.id) = known_cash.id
