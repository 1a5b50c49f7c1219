-- One row for each payout of today's files, with the sum of its rows that only signed closes still have.
-- `nth` numbers the closes, and the last that has a row speaks for it.
with signed as not materialized (
    select kind, account, id, coalesce(cash_id, id) as cash_id, paid_in, currency, amount, nth from ($movements)
    where moves_balance and paid_in is not null and kind <> 'payouts'
),

payouts_today as (
    select distinct account, if(kind = 'payouts', payout_id, paid_in) as paid_in from source_entries
),

put_away as (
    select signed.* from signed
    semi join payouts_today on signed.account = payouts_today.account and signed.paid_in = payouts_today.paid_in
    anti join source_entries on signed.account = source_entries.account and signed.cash_id = source_entries.id
    anti join taken_back on signed.account = taken_back.account and signed.cash_id = taken_back.id
    qualify signed.nth = max(signed.nth) over (partition by signed.kind, signed.account, signed.id)
)

select account, currency, paid_in, sum(amount) as total from put_away
group by all
