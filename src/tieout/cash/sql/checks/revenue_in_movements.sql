-- One row for each kind of revenue whose counted movements in the period are not the ledger's total.
with in_ledger as (
    select
        cast(kind as varchar) as kind,
        sum(case when kind in $outgoing_kinds then -shown_value else shown_value end) as value
    from ledger_totals
    where disposition = 'counted' and is_in_period
    group by all
),

published as (
    select
        kind,
        sum(value) as value
    from movement_totals
    where kind in $revenue_kinds and is_in_period and not is_left_out
    group by kind
)

select
    kind as subject,  -- noqa: RF02
    in_ledger.value as expected,
    published.value as found
from in_ledger
full join published using (kind)  -- noqa: ST07
where in_ledger.value is distinct from published.value
