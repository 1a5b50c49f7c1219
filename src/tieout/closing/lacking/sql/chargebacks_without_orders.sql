-- One row for each account and currency with chargebacks in the period that do not say which sale they are of, at a
-- processor whose takings have tax in them. A refund has the shop's own row to carry its tax, and these have none.
with taxed as (
    select distinct journal as account from splits
    where role = 'tax' and amount <> 0
)

select
    disputes.account, disputes.currency, count(*) as row_count, sum(disputes.amount) as amount,
    min_by(disputes.file || ':' || disputes.line, (disputes.day, disputes.file, disputes.line)) as location
from saved_movements as disputes
semi join taxed on disputes.account = taxed.account
where
    disputes.is_in_period and disputes.kind in $disputed_kinds and disputes.disposition = 'counted'
    and disputes.order_id = disputes.id
group by disputes.account, disputes.currency
order by disputes.account, disputes.currency
