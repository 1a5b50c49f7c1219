-- One row for each sum that a person sent to an account, out of the one in which it stood. `named` is the account,
-- where that has no role. It keeps its row's day and words, unless that day was signed before there were postings.
with standing as (
    select * from bank_lines
    union all by name
    select * from processor_cash
    where not is_prior
)

select
    if(
        standing.credit = 'in_transit' or ($follows_a_close and standing.debit <> 'bank'),
        greatest(standing.day, $first_opening_day + 1),
        standing.day
    ) as day,
    standing.credit as debit,
    decided_accounts.role as credit,
    decided_accounts.named,
    decided_accounts.decision,
    cast(standing.amount as decimal(18, 4)) as amount,
    cast(standing.value as decimal(18, 4)) as value,
    standing.currency, standing.account, standing.id, standing.item, standing.journal, standing.party,
    standing.description, standing.file, standing.line,
    'decided' as kind,
    'decided_pairs' as rule
from standing
inner join redirections
    on
        standing.kind = redirections.kind and standing.account = redirections.account
        and standing.id = redirections.id and standing.credit = redirections.stands_in
inner join decided_accounts on redirections.decision = decided_accounts.decision
