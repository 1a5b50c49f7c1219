-- One row for each pair that the ledger may have already, on the day before the first close that has books.
-- They make a journal of their own, but for those of an account that a trial balance of that day shows to be kept.
-- In the books they are opening balances: a side in `$roles_opened_by_catch_up` opens that account, and any other
-- stands in `opening`, as `postings.sql` has it.
with kept as (
    select role from ledger_openings
    where role in $roles_opened_by_catch_up
)

select
    catch_up_rules.*,
    $opening_day as day,
    'opening' as kind,
    true as is_catch_up,
    case
        when catch_up_rules.account in $accounts_left_out or not $gives_catch_up then null
        when catch_up_rules.debit in (select kept.role from kept) then null
        when catch_up_rules.credit in (select kept.role from kept) then null
        else $catch_up_journal
    end as journal
from catch_up_rules
