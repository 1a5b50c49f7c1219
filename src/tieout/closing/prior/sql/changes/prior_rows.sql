-- One row for each change to the signed days, in any account. `posted_to` is null for a processor's entry, whose kind
-- says that.
select
    kind, account, id, day, customer, signed_value, value_today, value, file || ':' || line as location,
    kind in $revenue_kinds and not is_left_out as is_revenue,
    null as posted_to
from prior_changes
union all
select
    if(cash_role = 'bank', 'bank_lines', kind), account, id, max(dated), min(party), sum(signed_value),
    sum(signed_value + value), sum(value), min(file || ':' || line), false,
    coalesce(named, if(debit = 'receivables', debit, credit))
from changed_pairs
group by 1, account, id, 11
union all
select
    kind, account, id, max(day), null, sum(signed_value), sum(signed_value + value), sum(value),
    min(file || ':' || line), false, role
from unposted_splits
where is_prior
group by kind, account, id, role
having sum(value) is distinct from 0
union all
select
    kind, account, id, max(dated), null, sum(signed_value), sum(signed_value + value), sum(value),
    min(file || ':' || line), false,
    coalesce(named, if(debit in ('deferred', 'stripe_receivables') and credit <> 'tax', debit, credit))
from changed_invoicing
group by kind, account, id, 11
union all
select
    'balance_differences', account, currency, $last_signed_day, null, 0, value, value, file || ':' || line, false, role
from opening_differences
where was_signed
