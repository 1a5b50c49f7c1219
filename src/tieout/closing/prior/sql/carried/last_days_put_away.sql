-- One row for each account of which signed entries are put away, with the day of the last of them.
with put_away as (
    select as_signed.account, as_signed.day from as_signed
    anti join taken_entries on as_signed.account = taken_entries.account and as_signed.id = taken_entries.id
    where as_signed.moves_balance and as_signed.kind <> 'payouts'  -- An export may only imply those.
    union all
    select account, day from signed_entries
    where is_put_away
)

select account, max(day) as day from put_away
group by account
