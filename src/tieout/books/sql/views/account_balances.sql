-- One row for each account of the books, and for each currency that it is kept in. A figure that is not known is null:
-- one that takes in a posting with no rate, or that rests on a balance which no file states.
with sums as (
    select
        role, holder, kept_in,
        bool_or(lacks_rate and kind = 'opening') as opening_lacks_rate,
        bool_or(lacks_rate and kind <> 'opening') as period_lacks_rate,
        sum(value) filter (kind = 'opening') as opening,
        sum(greatest(value, 0)) filter (kind <> 'opening') as debits,
        sum(greatest(-value, 0)) filter (kind <> 'opening') as credits,
        sum(amount) as own_closing
    from postings
    group by all
),

figures as (
    select
        coalesce(sums.role, stated.role) as role,
        coalesce(sums.holder, stated.account) as holder,
        coalesce(sums.kept_in, stated.currency) as kept_in,
        if(sums.opening_lacks_rate, null, coalesce(sums.opening, 0)) as opening,
        if(sums.period_lacks_rate, null, coalesce(sums.debits, 0)) as debits,
        if(sums.period_lacks_rate, null, coalesce(sums.credits, 0)) as credits,
        coalesce(sums.own_closing, 0) as own_closing,
        stated.closing as stated,
        coalesce(stated.knows_opening, true) as knows_opening,
        coalesce(stated.knows_closing, true) as knows_closing
    from sums
    full join stated on sums.role = stated.role and sums.holder = stated.account and sums.kept_in = stated.currency
    where sums.role is not null or not stated.is_dormant
)

select
    role, holder, kept_in,
    if(knows_opening, opening, null) as opening,
    debits,
    credits,
    if(knows_closing, figures.opening + debits - credits, null) as closing,
    case
        when role not in $roles_kept_by_currency then cast(closing as decimal(38, 4))
        when knows_closing then own_closing
    end as own_closing,
    stated
from figures
