-- One row for each pair that catches up with the signed days, other than a processor's entries: the changed pairs, and
-- what is left of a signed balance that today's files give otherwise.
select * exclude (signed_value, cash_role) from changed_pairs
union all by name
select * exclude (signed_value) from changed_invoicing
union all by name
select * from deferred_only_in_ledger
union all by name
select
    $closing_day as day,
    $opening_day as dated,
    role as debit,
    if(role = 'unapplied', 'opening', 'suspense') as credit,
    amount, currency, value, account, file, line,
    if(role = 'clearing', account, null) as journal,
    true as is_prior,
    'balance_differences' as rule,
    'balance_differences' as kind,
    'Difference from the signed balance' as description
from opening_differences
where was_signed
