-- One row for the tax and the gift cards that an earlier release left in each sale and refund, or did not post at all,
-- and one for each gift card that was sold or spent before the start. If more was spent by then than the files show
-- to have been sold, they cannot say what was owed.
with before_the_start as (
    select
        kind, account, id, currency, file, line,
        if(role = 'gift_cards', 1, 0) - if(paid_by = 'gift_cards', 1, 0) as direction,
        direction * amount as owed,  -- noqa: RF02
        direction * value as owed_value  -- noqa: RF02
    from splits
    where day <= $chain_eve and 'gift_cards' in (role, paid_by)
    qualify coalesce(sum(owed_value) over (), 1) > 0
)

select
    if(paid_by = 'gift_cards', paid_by, if(kind in $incoming_kinds, 'sales', kind)) as debit,
    role as credit,
    amount, currency, value, journal as account, id, file, line,
    if('gift_cards' in (role, paid_by), 'Gift cards in signed months', 'Tax in signed months') as description
from unposted_splits
where not is_prior and (amount <> 0 or value <> 0)
union all
select 'sales', 'gift_cards', owed, currency, owed_value, account, id, file, line, 'Gift cards owed at the start'
from before_the_start
where owed <> 0
