-- One row for each payout, with the sum of the other rows that name it, and the day on which it was taken back.
-- One with no row of its own `has_all_rows` if the exports, with no day left out, have other rows on both sides of its.
with contents as (
    select
        account,
        currency,
        paid_in,
        sum(net) as total,
        bool_or(kind in $revenue_kinds and kind not in $outgoing_kinds) as has_payments,
        min(date) as first_row,
        max(date) as last_row,
        min(account_day) as first_day,
        max(account_day) as last_day,
        lag(max(account_day)) over (partition by account, currency order by max(date), paid_in) as last_day_before
    from cash
    where paid_in is not null and paid_in is distinct from case when kind = 'payouts' then payout_id end
    group by account, currency, paid_in
),

failures as (
    select
        account,
        payout_id,
        min(account_day) as day
    from cash
    where kind = 'failed_payouts'
    group by all
),

-- A row that was downloaded before it was paid out names no payout.
unassigned as (
    select distinct account, currency, file, account_day from cash
    where paid_in is null and kind not in ('payouts', 'failed_payouts', 'bank_lines')
),

judged as (
    select
        sent.source,
        sent.account,
        sent.id,
        coalesce(sent.payout_id, sent.id) as payout_id,
        sent.account_day as day,
        -sent.amount as amount,
        sent.currency,
        sent.file || ':' || sent.line as location,
        sent.is_implied,
        -sent.net as taken_from_balance,
        contents.total + coalesce(put_away.total, 0) as contents_total,
        coalesce(contents.has_payments, false) as has_payments,
        -- Payments are paid out in order and refunds at once, so an export may cut all up to its first payment's.
        bool_or(contents.has_payments) over (
            partition by sent.account, sent.currency order by sent.date, sent.id
            rows between unbounded preceding and 1 preceding
        ) is not true as is_first,
        exists(
            select 1 from unassigned
            where
                unassigned.account = sent.account and unassigned.currency = sent.currency
                and unassigned.file <> sent.file
                and unassigned.account_day >= least(contents.first_day - 7, contents.last_day_before)
                and unassigned.account_day <= contents.last_day
        ) as may_lack_earlier_rows,
        exists(
            select 1 from export_stretches
            where
                export_stretches.account = sent.account
                and export_stretches.first_row < contents.first_row and contents.last_row < export_stretches.last_row
        ) as has_rows_on_both_sides,
        failures.day as failed_on
    from cash as sent
    left join contents
        on sent.account = contents.account and sent.currency = contents.currency and sent.payout_id = contents.paid_in
    left join put_away_contents as put_away
        on sent.account = put_away.account and sent.currency = put_away.currency and sent.payout_id = put_away.paid_in
    left join failures on sent.account = failures.account and sent.payout_id = failures.payout_id
    where sent.kind = 'payouts'
)

select
    * exclude (has_payments, has_rows_on_both_sides),
    not is_implied
    or (has_rows_on_both_sides and (has_payments or not is_first) and not may_lack_earlier_rows) as has_all_rows
from judged
