-- One row for each entry to post, with the role of the account that holds its money.
-- A change to a signed period is posted on this one's last day.
-- Stored as a view.
with united as not materialized (
    select *, day as dated, false as is_prior from saved_movements
    union all by name
    select *, $closing_day as day, $closing_day as account_day, true as is_prior, false as is_receipt from prior_entries
)

select
    * replace (if(disposition <> 'counted', 'left_out', kind) as kind),
    united.kind as own_kind,
    case
        when united.kind = 'bank_lines' or is_receipt then 'bank'
        when united.kind = 'pair_differences' then 'in_transit'
        when not moves_balance then 'gateway'
        when (day is distinct from account_day) then 'timing'
        else 'clearing'
    end as cash_role
from united
