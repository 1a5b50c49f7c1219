-- One row for each thing that takes from one of Stripe's invoices, or with a negative `amount` gives back to it.
-- Each takes its share of the tax, but for a write-off. Shares are cut from a running total, so that they add up.
-- What is still deferred is shared out as it stood at the end of `served_through`. That is null for a dispute that is
-- won and for money that comes after a write-off, which leave the schedule as it is.
-- A void takes a write-off's place as if it had been there from the first.
with changed as (
    select * from stripe_documents
    where
        credited <> 0 or voided_on is not null or written_off_on is not null
        or id in (
            select stripe_money.invoice from stripe_money
            where stripe_money.kind in $outgoing_kinds
        )
),

receipts as (
    select invoice, day, settles from stripe_money
    where kind not in $outgoing_kinds
    union all
    select invoice, day, amount from stripe_bank_money
    union all
    select id, paid_on, unseen from changed
    where unseen <> 0
),

write_offs as (
    select
        changed.id, changed.written_off_on, changed.voided_on, changed.file, changed.line,
        changed.due - coalesce(
            sum(receipts.settles) filter (
                receipts.day < changed.written_off_on or receipts.settles < 0 and receipts.day = changed.written_off_on
            ),
            0
        ) as amount,
        min(receipts.day) filter (receipts.day >= changed.written_off_on and receipts.settles > 0) as recovered_on
    from changed
    left join receipts on changed.id = receipts.invoice
    where changed.written_off_on is not null
    group by changed.id, changed.written_off_on, changed.voided_on, changed.file, changed.line, changed.due
),

events as (
    select
        id as invoice, 1 as place, 'refunds' as role, 'Credit notes' as description, issued as day,
        issued - 1 as served_through, credited as amount, id, file, line
    from changed
    union all
    select id, 2, 'bad_debts', 'Write-offs', written_off_on, written_off_on - 1, amount, id, file, line from write_offs
    union all
    select id, 3, 'bad_debts', 'Paid after a write-off', recovered_on, null, -amount, id, file, line from write_offs
    union all
    select id, 4, 'bad_debts', 'Write-offs', voided_on, written_off_on - 1, -amount, id, file, line from write_offs
    union all
    select id, 5, 'refunds', 'Voids', voided_on, written_off_on - 1, amount, id, file, line from write_offs
    union all
    select
        changed.id, 6, 'refunds', 'Voids', changed.voided_on, changed.voided_on - 1,
        changed.total - changed.credited - coalesce(write_offs.amount, 0), changed.id, changed.file, changed.line
    from changed
    left join write_offs on changed.id = write_offs.id
    union all
    select
        invoice, if(settles < 0, 7, 8), kind, $kind_title, day,
        if(kind in $disputed_kinds and settles > 0, null, day - 1), -settles, id, file, line
    from stripe_money
    where kind in $outgoing_kinds
),

running as (
    select
        events.* replace (cast(events.amount as decimal(18, 4)) as amount),
        changed.account, changed.currency, changed.country, changed.tax_rate, changed.total, changed.tax,
        changed.tax_value, changed.value as total_value,
        row_number() over so_far as position,
        sum(if(events.role = 'bad_debts', 0, events.amount)) over so_far as taxed_after,
        taxed_after - if(events.role = 'bad_debts', 0, events.amount) as taxed_before  -- noqa: RF02
    from events
    inner join changed on events.invoice = changed.id
    where events.day <= $closing_day and events.amount <> 0
    window so_far as (partition by events.invoice order by events.day, events.place, events.id rows unbounded preceding)
),

bounded as (
    select
        * replace (
            greatest(-abs(total), least(abs(total), taxed_after)) as taxed_after,
            greatest(-abs(total), least(abs(total), taxed_before)) as taxed_before
        ),
        pro_rata(total_value, amount, total, $decimals) as value
    from running
)

select
    invoice, position, role, description, day, served_through, account, id, country, tax_rate, currency, amount,
    if(currency = $currency, amount, value) as value,
    coalesce(
        pro_rata(tax_value, taxed_after, total, $decimals) - pro_rata(tax_value, taxed_before, total, $decimals), 0
    ) as tax_value,
    coalesce(
        pro_rata_in(currency, tax, taxed_after, total) - pro_rata_in(currency, tax, taxed_before, total), 0
    ) as tax,
    file, line
from bounded
