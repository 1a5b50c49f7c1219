-- One row for each payout that is marked as failed, where no export has a row for its failure: the money coming back.
select
    * replace (
        coalesce(failure_key, source_id || '-failed') as key,
        'payout_reversal' as category,
        failed_at as created_utc,
        null as report_time,
        -gross as gross,
        0 as fee,
        -gross as net
    )
from stripe_payouts
where nth = 1 and category = 'payout' and failed_at is not null and not has_failure_row
