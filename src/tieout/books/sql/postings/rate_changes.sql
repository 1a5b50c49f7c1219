-- One row for each payout or transfer in a foreign currency whose rate changed on its way to its line, or back to its
-- processor, so that none of it stays in transit. What a decided pair has as an entry of its own is left out.
with foreign_cash as (
    select * from saved_movements
    where currency <> $currency and (paired_id is not null or kind in ('payouts', 'failed_payouts', 'pair_differences'))
),

changes as (
    select
        sent.kind, sent.account, sent.id, sent.currency, cash_links.item, arrived.file, arrived.line,
        greatest(sent.day, arrived.day) as day,
        arrived.value + sent.value - coalesce(difference.value, 0) as value
    from foreign_cash as sent
    inner join cash_links
        on sent.kind = cash_links.kind and sent.account = cash_links.account and sent.id = cash_links.id
    inner join foreign_cash as arrived on sent.paired_account = arrived.account and sent.paired_id = arrived.id
    left join foreign_cash as difference
        on sent.account = difference.account and sent.id = difference.id and difference.kind = 'pair_differences'
    where cash_links.is_sent and arrived.kind = 'bank_lines' and sent.currency = arrived.currency
    union all
    select
        sent.kind, sent.account, sent.id, sent.currency, sent.account || ' ' || sent.payout_id,
        failure.file, failure.line, greatest(sent.day, failure.day),
        failure.value + sent.value
    from foreign_cash as sent
    inner join foreign_cash as failure on sent.account = failure.account and sent.payout_id = failure.payout_id
    where
        sent.kind = 'payouts' and failure.kind = 'failed_payouts' and sent.amount = -failure.amount
        and coalesce(sent.paired_id, failure.paired_id) is null
)

select
    day,
    'in_transit' as debit,
    'exchange_differences' as credit,
    0 as amount,
    currency,
    value,
    'rate_changes' as kind,
    account, id, item, file, line,
    if(changes.kind = 'bank_lines', null, account) as journal,
    'Change of rate on the way' as description
from changes
where value <> 0
