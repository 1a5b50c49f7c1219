-- One row for each kind of revenue whose postings in the period are not the ledger's total.
with sides as (
    select
        cast(kind as varchar) as kind,
        case when kind in $outgoing_kinds then -shown_value else shown_value end as in_ledger,
        0 as posted
    from ledger_totals
    where disposition = 'counted' and is_in_period
    union all
    select kind, 0, value from pair_totals
    where kind in $revenue_kinds and not is_prior
)

select kind as subject, sum(in_ledger) as expected, sum(posted) as found
from sides
group by kind
having expected <> found
