-- One row for each end of a link between two accounts: a payout or a transfer, and the line on which it arrived.
-- Stored as a view.
with arrivals as (
    select * from links
    where target_kind not in ('invoices', 'credit_notes')
)

select
    kind, account, id, target_kind as other_kind, target_account as other_account, target_id as other_id, item,
    rule is not null as is_decided,
    true as is_sent
from arrivals
union all
select target_kind, target_account, target_id, kind, account, id, item, rule is not null, false from arrivals
