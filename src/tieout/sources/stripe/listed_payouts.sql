-- One row for each row of Stripe's list of payouts. Stripe deducts an automatic payout on its arrival day, and any
-- other when it is made. The list does not say when a payout failed, so that is taken to be its arrival day.
select
    3 as preference,
    file, line, row_order, description,
    balance_transaction as key,
    id as source_id,
    'payout' as category,
    coalesce(if(automatic is false or method = 'instant', created_utc, null), arrival_date_utc) as created_utc,
    cast(null as varchar) as report_time,
    -amount as gross,
    0 as fee,
    -amount as net,
    cast(currency as varchar) as currency,
    if(status = 'failed', arrival_date_utc, null) as failed_at,
    failure_balance_transaction as failure_key,
    status = 'cancelled' as is_cancelled
from stripe_list_of_payouts
