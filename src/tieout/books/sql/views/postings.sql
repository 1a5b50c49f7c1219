-- One row for each posting: one side of a pair. A debit is positive.
-- `holder` and `kept_in` say in which of its role's balances it is. The `journal_` columns say in which line of a
-- journal: there the parts of an account are one, and the holding account stands for the package's debtors.
-- What catches up the ledger is an opening balance in the books, and has its own accounts only in its journal.
-- Stored as a view.
with sides as not materialized (
    select * exclude (debit, credit, credit_amount, credit_currency), debit as side, true as is_debit_side from $pairs
    union all
    select
        * exclude (debit, credit, credit_amount, credit_currency) replace (
            -coalesce(credit_amount, amount) as amount, coalesce(credit_currency, currency) as currency, -value as value
        ),
        credit, false
    from $pairs
)

select
    * exclude (side),
    if(is_catch_up and side not in $roles_opened_by_catch_up, 'opening', side) as role,
    case
        when role = 'decided' then coalesce(named, account)
        when role in $roles_kept_by_account then account
        else ''
    end as holder,
    if(role in $roles_kept_by_currency, currency, $currency) as kept_in,
    strftime(day, '%Y-%m') as journal_month,
    case
        when side in ('timing', 'gateway') then 'clearing'
        when side in ('receivables', 'unapplied', 'takings') then 'holding'
        else side
    end as journal_role,
    case when role = 'decided' then holder when journal_role = 'clearing' then account else journal end
        as journal_holder,
    if(journal_role in ('clearing', 'stripe_receivables', 'deferred') and not is_catch_up, 'Net movement', description)
        as journal_text
from sides
