-- One row for each posting in each step from the cash collected to what is earned, in the company's currency.
-- Each step is what the period's sales and their money did to one account. Each end is read from its own postings.
-- `posting` is null, unless a person has opened the step.
with pairs as (
    select * from $pairs
    where
        kind <> 'opening' and not is_prior
        and (kind in $revenue_kinds or debit in $roles_of_selling or credit in $roles_of_selling)
),

sides as (
    select debit as role, value, $posting as posting from pairs  -- noqa: AM07
    where kind not in $revenue_kinds
    union all
    select credit, -value, $posting from pairs
)

select 0 as place, 'Cash collected' as label, value, $posting as posting from pairs  -- noqa: AM07
where kind in $revenue_kinds
union all
select $earned_step_order, $earned_step_title, value, posting from sides
where role not in $earned_roles
union all
select 98, 'Earned in prior periods', -value, $posting from postings
where role in $earned_roles and is_prior
union all
select 99, 'Earned', -value, $posting from postings
where role in $earned_roles and kind <> 'opening'
union all
select * from (values (0, 'Cash collected', 0, null), (99, 'Earned', 0, null))
