-- One row for each row of the Balance report's itemized payouts. `preference` is the order in which exports speak for a
-- payout: this one, then the balance's own rows, then the list of payouts.
select
    1 as preference,
    file, line, row_order, gross, fee, net, description,
    balance_transaction_id as key,
    payout_id as source_id,
    reporting_category as category,
    effective_at_utc as created_utc,
    $report_time as report_time,
    cast(currency as varchar) as currency,
    coalesce(payout_reversed_at, payout_reversed_at_utc) as failed_at,
    cast(null as varchar) as failure_key,
    false as is_cancelled
from stripe_itemized_payouts
