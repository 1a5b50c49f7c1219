-- One row for each movement of the signed days, as the last close that spoke of it has it. `nth` numbers the closes.
with restated as (select * from ($restated_rows)),

restatements as (
    select kind, account, id, max(nth) as nth from restated
    group by all
),

kept as not materialized (
    select * from ($own_rows)
    union all by name
    select * from restated
    where not is_removed
)

select
    kept.kind, kept.account, kept.id, kept.cash_id, kept.is_receipt, kept.day, kept.amount, kept.currency, kept.value,
    kept.rate, kept.disposition, kept.canonical_customer_id, kept.moves_balance, kept.order_id, kept.payout_id,
    kept.paid_in, kept.file, kept.line, kept.layout, kept.signed_in
from kept
left join restatements
    on kept.kind = restatements.kind and kept.account = restatements.account and kept.id = restatements.id
where kept.kind <> 'bank_lines' and kept.nth >= coalesce(restatements.nth, 0)
