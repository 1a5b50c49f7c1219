-- One row for each pair that the ledger may have already, on the day before the first close that has books.
-- They make a journal of their own. In the books they are opening balances: a side in `$roles_opened_by_catch_up`
-- opens that account, and any other stands in `opening`, as `postings.sql` has it.
select
    *,
    $opening_day as day,
    'opening' as kind,
    true as is_catch_up,
    if(account in $accounts_left_out or not $gives_catch_up, null, $catch_up_journal) as journal
from catch_up_rules
