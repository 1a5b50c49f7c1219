-- One row for each payout that an export names and dates, but has no row for. It takes out what its rows brought in.
with stated as (
    select account, payout_id
    from source_cash
    where kind = 'payouts'
)

select
    source_cash.source,
    source_cash.account,
    source_cash.currency,
    'payouts' as kind,
    source_cash.paid_in as id,
    source_cash.paid_in as payout_id,
    cast(max(source_cash.paid_on) as varchar) as date,
    cast(-sum(source_cash.amount - coalesce(source_cash.fee, 0)) as decimal(18, 4)) as amount,
    min_by(source_cash.file, source_cash.row_order) as file,
    min_by(source_cash.line, source_cash.row_order) as line,
    min(source_cash.row_order) as row_order
from source_cash
anti join stated on source_cash.account = stated.account and source_cash.paid_in = stated.payout_id
where source_cash.paid_in is not null and source_cash.paid_on is not null
group by source_cash.source, source_cash.account, source_cash.currency, source_cash.paid_in
