-- One row for each step from the cash collected to what is earned, in the company's currency.
-- Each step is what the period's sales and their money did to one account. Each end is read from its own postings.
with pairs as (
    select * from pair_totals
    where
        kind <> 'opening' and not is_prior
        and (kind in $revenue_kinds or debit in $roles_of_selling or credit in $roles_of_selling)
),

sides as (
    select debit as role, value from pairs
    where kind not in $revenue_kinds
    union all
    select credit, -value from pairs
),

steps as (
    select 0 as place, 'Cash collected' as label, value from pairs
    where kind in $revenue_kinds
    union all
    select $earned_step_order, $earned_step_title, value from sides
    where role not in $earned_roles
    union all
    select 98, 'Prior periods', -value from postings
    where role in $earned_roles and is_prior
    union all
    select 99, 'Earned', -value from postings
    where role in $earned_roles and kind <> 'opening'
    union all
    select * from (values (0, 'Cash collected', 0), (99, 'Earned', 0))
)

select
    min(place) as place, label, if(count(value) = count(*), sum(value), null) as amount, max(place) = 99 as is_subtotal
from steps
group by label
having amount is distinct from 0 or min(steps.place) in (0, 99)
