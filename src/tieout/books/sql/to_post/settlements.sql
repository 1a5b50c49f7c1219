-- One row for each entry and each invoice that it pays, with that part's amount in its account and its value.
-- Parts are cut from a running total, so that those of an entry that is spent whole add up to it.
with parts as (
    select
        posted_entries.*,
        allocations.number,
        allocations.is_credit_note,
        allocations.issued,
        allocations.settles,
        allocations.invoice_currency,
        abs(if(posted_entries.is_receipt, allocations.amount, allocations.whole)) as whole,
        sum(abs(allocations.amount)) over (
            partition by allocations.account, allocations.entry_id order by allocations.position
        ) as up_to,
        up_to - abs(allocations.amount) as before  -- noqa: RF02
    from posted_entries
    inner join allocations on posted_entries.account = allocations.account and posted_entries.id = allocations.entry_id
    where posted_entries.disposition is not null and not posted_entries.is_prior
)

select
    kind, account, id, cash_id, day, cash_role, currency, number, is_credit_note, issued, settles, invoice_currency,
    file, line,
    sign(amount) * (share(up_to, whole, abs(amount), currency) - share(before, whole, abs(amount), currency)) as amount,
    sign(parts.amount) * (
        round(share(up_to, whole, abs(value), $currency), $decimals)
        - round(share(before, whole, abs(value), $currency), $decimals)
    ) as value
from parts
