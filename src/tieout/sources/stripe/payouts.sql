-- One row for each payout, and each failure of one, as often as Stripe's exports hold it. `nth` is 1 for the one that
-- counts. An export knows a row by its balance transaction or by its payout's id, and others may give the one it lacks.
with stated as (select * from $stated),

held as (
    select * from stated
    union all by name
    select
        2 as preference,
        file, line, row_order, key, source_id, kind, created_utc, report_time, available_on, gross, fee, net,
        description, paid_in,
        if(kind = 'payouts', 'payout', 'payout_reversal') as category,
        cast(currency as varchar) as currency
    from stripe_balance
    where kind in ('payouts', 'failed_payouts')
),

transactions as (
    select key, min(source_id) as payout_id
    from (
        select key, source_id from stated
        union all
        select failure_key, source_id from stated
    ) as named
    group by key
),

identified as (
    select held.* replace (coalesce(held.source_id, transactions.payout_id) as source_id)
    from held
    left join transactions on held.key = transactions.key
)

select
    * replace (
        coalesce(min(key) over its_copies, source_id || if(kind = 'payouts', '', '-failed')) as key,
        min(paid_in) over its_copies as paid_in,
        coalesce(is_cancelled, false) as is_cancelled
    ),
    count(identified.key) over its_copies = 0 as lacks_transaction_id,
    bool_or(kind = 'failed_payouts') over (partition by source_id) as has_failure_row,
    row_number() over (its_copies order by preference, row_order) as nth
from identified
window its_copies as (partition by coalesce(identified.source_id, identified.key), kind)
