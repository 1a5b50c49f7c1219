-- One row if the steps of the bridge do not lead from the ledger's cash collected to what the books have as earned.
with sides as (
    select if(kind in $outgoing_kinds, -shown_value, shown_value) as reached, 0 as earned from ledger_totals
    where disposition = 'counted' and is_in_period and cast(kind as varchar) in $revenue_kinds
    union all
    select if(is_subtotal, 0, amount), if(is_subtotal, amount, 0) from earned_bridge
    where place > 0
)

select 'Earned' as subject, sum(earned) as expected, sum(reached) as found
from sides
having expected <> found and count(reached + earned) = count(*)
