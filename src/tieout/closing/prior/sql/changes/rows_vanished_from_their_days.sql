-- One row for each signed row that is in none of the files which now cover its day: a processor's with its fee, a
-- receipt, any other bank line, or an invoice.
-- A payout that only its rows named goes when they are put away.
with implied as (
    select distinct as_signed.account, as_signed.paid_in from as_signed
    semi join vanished_rows on as_signed.paid_in = vanished_rows.id
    where as_signed.kind <> 'payouts'
),

vanished as (
    select
        account, row_id, currency, row_amount,
        sum(value) as value, min(day) as day, min(canonical_customer_id) as customer,
        min(file || ':' || line) as location,
        bool_or(kind in ('payouts', 'failed_payouts')) as is_payout
    from vanished_rows
    where
        kind not in ('payouts', 'pair_differences')
        or (kind = 'payouts' and (account, id) not in (select (implied.account, implied.paid_in) from implied))
    group by all
    union all
    select account, id, currency, amount, null, day, null, location, false from signed_entries
    where
        is_put_away and amount is not null
        and (account, id) not in (select (vanished_rows.account, vanished_rows.row_id) from vanished_rows)
    union all
    select 'invoices', number, currency, total, null, issued, customer, file || ':' || line, false from lacking_invoices
    where not is_taken_back
)

select vanished.* exclude (is_payout) from vanished  -- noqa: RF02
semi join covered_days
    on
        vanished.account = covered_days.account
        and vanished.day between covered_days.first_day and covered_days.last_day
        and if(vanished.is_payout, covered_days.has_payouts, covered_days.has_others)
