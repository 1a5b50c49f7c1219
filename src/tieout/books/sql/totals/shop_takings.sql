-- One row for each payment of the period that a shop or our own tables show, with the processor whose export covers it.
select
    account as shop,
    coalesce(nullif(gateway, ''), 'an unnamed gateway') as gateway,
    processor,
    currency,
    amount,
    company_day(date) as day,
    file,
    line
from shop_rows
where
    kind not in $outgoing_kinds and (why_left is null or processor is not null)
    and company_day(date) between $first_day and $last_day
union all
select $tables_account, 'any gateway', $any_processor, currency, amount, day, file, line from table_entries
where
    is_left and kind not in $outgoing_kinds and status = 'captured'
    and coalesce(day between $first_day and $last_day, true)
union all
select $tables_account, 'any gateway', null, currency, amount, day, file, line from ledger
where kind not in $outgoing_kinds and disposition = 'counted' and is_in_period and starts_with(file, $tables_prefix)
