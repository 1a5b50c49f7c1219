-- One row for each payout, with the sum of the other rows that name it, and the day on which it was taken back.
with contents as (
    select
        account,
        currency,
        paid_in,
        count(*) as row_count,
        sum(net) as total
    from cash
    where paid_in is not null and paid_in is distinct from case when kind = 'payouts' then payout_id end
    group by all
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

sent as (
    select * from cash
    where kind = 'payouts'
)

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
    contents.total as contents_total,
    -- An export starts in the middle of some payout's rows.
    row_number() over (
        partition by sent.account, sent.currency, contents.row_count is null order by sent.date, sent.id
    ) = 1 as is_first,
    failures.day as failed_on
from sent
left join contents
    on sent.account = contents.account and sent.currency = contents.currency and sent.payout_id = contents.paid_in
left join failures on sent.account = failures.account and sent.payout_id = failures.payout_id
