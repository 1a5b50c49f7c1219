-- One row for each payout that an export names and dates, but has no row for. It takes out what its rows brought in,
-- those too that only a signed close still has.
with stated as (
    select account, payout_id
    from source_entries
    where kind = 'payouts'
)

select
    source_entries.source,
    source_entries.account,
    source_entries.currency,
    'payouts' as kind,
    source_entries.paid_in as id,
    source_entries.paid_in as payout_id,
    cast(max(source_entries.paid_on) as varchar) as date,
    cast(
        -sum(source_entries.amount - coalesce(source_entries.fee, 0)) - coalesce(any_value(put_away.total), 0)
        as decimal(18, 4)
    ) as amount,
    min_by(source_entries.file, source_entries.row_order) as file,
    min_by(source_entries.line, source_entries.row_order) as line,
    min(source_entries.row_order) as row_order
from source_entries
left join put_away_contents as put_away
    on
        source_entries.account = put_away.account and source_entries.currency = put_away.currency
        and source_entries.paid_in = put_away.paid_in
anti join stated on source_entries.account = stated.account and source_entries.paid_in = stated.payout_id
where source_entries.paid_in is not null and source_entries.paid_on is not null
group by source_entries.source, source_entries.account, source_entries.currency, source_entries.paid_in
