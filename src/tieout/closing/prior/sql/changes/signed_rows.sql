-- One row for each signed movement of a changed day, and whether today's files still know it in any form.
-- A file that is still read, byte for byte, has lost no row: the rules may only take it otherwise.
-- A pair's difference is known only while both its ends are.
with signed as materialized (
    select as_signed.* from as_signed
    semi join changed_days on as_signed.day = changed_days.day
),

ids_today as not materialized (
    select kind, id from saved_movements
    union all
    select cast(kind as varchar), id from ledger
    union all
    select kind, id from source_entries
    where kind in $revenue_kinds
),

known_ids as (
    select distinct ids_today.kind, ids_today.id from ids_today
    semi join signed on ids_today.id = signed.id
),

known_cash as (
    select distinct cash.account, cash.id from cash
    semi join signed on cash.id = coalesce(signed.cash_id, signed.id)
)

select
    signed.* replace (coalesce(signed.layout, signed_files.layout, '') as layout),
    if(
        signed.kind = 'pair_differences',
        known_cash.id is not null and signed_alone.id is null,
        coalesce(signed_files.is_still_read, false) or known_ids.id is not null or known_cash.id is not null
    ) as is_known
from signed
left join signed_files on signed.signed_in = signed_files.signed_in and signed.file = signed_files.file
left join known_ids on signed.kind = known_ids.kind and signed.id = known_ids.id
left join signed_alone on signed.account = signed_alone.account and signed.id = signed_alone.id
left join known_cash on signed.account = known_cash.account and coalesce(signed.cash_id, signed.id) = known_cash.id
