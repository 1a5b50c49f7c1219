-- One row for each pair of postings in the period's books: so much is debited to one role and credited to another.
-- A negative amount goes the other way. `value` is in the company's currency, and is the same on both sides.
-- `account` is the bank account or the processor, and `journal` is null for what the package has already.
-- `dated` is the day of its row, which for a change to a signed period is not the day on which it is posted.
-- A pair with a side in `sales`, `deferred`, `refunds`, `chargebacks` or `tax` is in the tax return, under its
-- `country` and its `tax_rate`, a percentage. Each is null where no file states it. A pair that only moves money
-- between two of the first four cancels out there, and needs neither. Where the net was posted with no rate,
-- the pair for its tax has `taxable`, the value of that net.
with pairs_of_period as not materialized (
    select * from rule_pairs
    where day between $first_day and $last_day and rule <> 'opening_debts'
    union all by name
    select * from prior_pairs
    union all by name
    select * from opening_balances
    union all by name
    select * from catch_up_pairs
    union all by name
    select *, 'opened_by_ledger' as rule from opened_by_ledger
    union all by name
    select *, 'revalued_debts' as rule from revalued_debts
    union all by name
    select *, 'revalued_money' as rule from revalued_money
    union all by name
    select *, 'revalued_stripe_debts' as rule from revalued_stripe_debts
)

select
    day,
    debit,
    credit,
    cast(amount as decimal(18, 4)) as amount,
    currency,
    cast(value as decimal(18, $decimals)) as value,
    cast(credit_amount as decimal(18, 4)) as credit_amount,
    credit_currency,
    kind,
    account,
    if(journal in $accounts_left_out, null, journal) as journal,
    coalesce(is_prior, false) as is_prior,
    coalesce(is_catch_up, false) as is_catch_up,
    description,
    party,
    item,
    id,
    order_id,
    file,
    line,
    named,
    decision,
    cast(country as varchar) as country,
    cast(tax_rate as decimal(9, 4)) as tax_rate,
    cast(taxable as decimal(18, $decimals)) as taxable,
    rule,
    coalesce(dated, day) as dated
from pairs_of_period
