-- One row for each signed balance that no longer follows from its rows. `apart` is what the files state less what the
-- books have. A difference that the signed close had itself was decided there, and so was one that is now made good.
-- Where a late row makes only a part of it good, `apart` is what is left.
with sides as (
    select role, account, currency, amount as posted_now, 0 as posted_before, 0 as decided, file, line
    from opening_differences
    where was_signed and role <> 'unapplied'
    union all
    select debit, account, currency, 0, amount, 0, null, null from signed_pairs
    where rule = 'balance_differences'
    union all
    select null, account, currency, 0, 0, closing, null, null from signed_balances
    union all
    select null, brought_forward.account, brought_forward.currency, 0, 0, -brought_forward.amount, null, null
    from brought_forward
    where brought_forward.role in ('bank', 'clearing')
),

compared as (
    select
        coalesce(account, 'the debtors') as account,
        currency,
        sum(posted_now - decided) as unexplained,
        sum(posted_now + posted_before) as in_all,
        min(file || ':' || line) as location
    from sides
    group by all
    having sum(posted_now) <> 0
)

select account, currency, if(abs(unexplained) < abs(in_all), unexplained, in_all) as apart, location
from compared
where unexplained <> 0 and in_all <> 0
order by account, currency
