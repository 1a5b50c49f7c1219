-- One row for each movement, with the payout that it went in or is, and the bank line on which that arrived.
-- Stored as a view.
with bank_lines as (
    select * from saved_movements
    where paired_kind = 'payouts'
),

arrivals as (
    select
        sent.account,
        coalesce(sent.payout_id, sent.id) as payout_id,
        sent.day as payout_day,
        sent.file || ':' || sent.line as payout_at,
        bank_lines.account as bank_account,
        bank_lines.day as bank_day,
        bank_lines.file || ':' || bank_lines.line as bank_at
    from saved_movements as sent
    left join bank_lines on sent.account = bank_lines.paired_account and sent.id = bank_lines.paired_id
    where sent.kind = 'payouts'
    qualify row_number() over (partition by sent.account, coalesce(sent.payout_id, sent.id) order by sent.id) = 1
)

select
    saved_movements.*,
    coalesce(arrivals.payout_id, saved_movements.paid_in) as payout,
    arrivals.payout_day,
    arrivals.payout_at,
    if(saved_movements.is_receipt, saved_movements.account, arrivals.bank_account) as bank_account,
    if(saved_movements.is_receipt, saved_movements.day, arrivals.bank_day) as bank_day,
    if(saved_movements.is_receipt, saved_movements.file || ':' || saved_movements.line, arrivals.bank_at) as bank_at
from saved_movements
left join arrivals
    on
        saved_movements.account = arrivals.account
        and case
            when saved_movements.kind = 'payouts' then coalesce(saved_movements.payout_id, saved_movements.id)
            else saved_movements.paid_in
        end = arrivals.payout_id
