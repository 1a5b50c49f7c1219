-- One row for each group of movements that the bridge and the journal treat alike, read back from the published file.
select
    account,
    currency,
    kind,
    day,
    account_day,
    is_in_period,
    is_in_accounts_period,
    moves_balance,
    is_receipt,
    coalesce(disposition <> 'counted', false) as is_left_out,
    paired_kind,
    coalesce(is_paired_by_decision, false) as is_paired_by_decision,
    amount < 0 as is_outgoing,
    value is null as lacks_rate,
    count(*) as row_count,
    sum(amount) as amount,
    coalesce(sum(value), 0) as value,
    coalesce(sum(tax_value), 0) as tax_value,
    count(tax_value) as taxed_row_count
from saved_movements
group by all
