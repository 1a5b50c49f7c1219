-- One row for each posting in each step from the cash collected to the bank's lines, in the company's currency.
-- Each subtotal is read from its own postings. `posting` is null, unless a person has opened the step.
with moved as (
    select * from postings
    where not is_prior and kind <> 'opening'
),

held as (
    select * from moved
    where role in ('clearing', 'timing', 'gateway', 'bank') and kind not in ('timing_differences', 'revaluations')
),

collected as (
    select * from held
    where kind in $revenue_kinds or kind = 'left_out'
),

-- What of each payout is still on its way, or was when the processor took it back.
on_its_way as (
    select postings.*, payout_statuses.label
    from postings
    inner join payout_statuses on postings.item = payout_statuses.item
    where
        postings.role = 'in_transit' and postings.kind <> 'failed_payouts'
        and (postings.is_prior or postings.kind <> 'decided')
),

at_bank as (
    select * from moved
    where role = 'bank' and kind <> 'revaluations'
)

select 100 + $kind_order as place, $kind_title as label, value, false as is_subtotal, $posting as posting  -- noqa: AM07
from collected
where kind <> 'left_out'
union all
select 200, 'Cash collected', value, true, $posting from collected
where kind <> 'left_out'
union all
select 300, 'Fees', value, false, $posting from held
where kind = 'fees'
union all
select 310, 'Paid straight to the bank', -value, false, $posting from collected
where role = 'bank'
union all
select 320, 'Taken outside the processors'' exports', -value, false, $posting from collected
where role = 'gateway'
union all
select 330, 'Left out of revenue by the rules', value, false, $posting from collected
where kind = 'left_out'
union all
select 400 + $kind_order, $kind_title, value, false, $posting from held
where role <> 'bank' and kind not in $revenue_kinds and kind not in ('left_out', 'fees', 'payouts')
union all
select 500, 'Across midnight, between time zones', -value, false, $posting from moved
where role = 'timing' and kind <> 'revaluations'
union all
select
    510,
    if(sum(value) over () > 0, 'Added to', 'Drawn from') || ' the processors'' balances',
    -value, false, $posting
from moved
where role = 'clearing' and kind <> 'revaluations'
union all
select 600, 'Paid out', -value, true, $posting from held
where kind = 'payouts'
union all
select 700, 'Differences on decided pairs', value, false, $posting from on_its_way
where kind = 'pair_differences' and not is_prior
union all
select 710, 'Earlier payouts that had not arrived', value, false, $posting from on_its_way
where kind = 'opening' or is_prior
union all
select 720, label, -value, false, $posting from on_its_way
where label is not null
union all
select 730, 'Change of rate on the way', value, false, $posting from on_its_way
where kind in ('rate_changes', 'revaluations')
union all
select 800, 'Payouts that reached the bank', value, true, $posting from at_bank
where kind = 'arrivals'
union all
select 900, 'Between our own accounts', value, false, $posting from at_bank
where kind = 'bank_lines' and item is not null
union all
select 905, 'From before the start', value, false, $posting from at_bank
where kind = 'opening_lines'
union all
select
    910 + is_outgoing::int, if(is_outgoing, 'Receipts that went back', 'Receipts for invoices'),
    value, false, $posting
from collected
where role = 'bank'
union all
select 915, 'Receipts for Stripe''s invoices', value, false, $posting from at_bank
where kind = 'stripe_receipts'
union all
select 920 + is_outgoing::int, if(is_outgoing, 'Other money out', 'Other money in'), value, false, $posting
from at_bank
where kind = 'bank_lines' and item is null
union all
select 1000, 'Net of the bank''s lines', value, true, $posting from at_bank
union all
-- These stand even in a month with no money.
select * from (
    values
    (100, 'Payments', 0, false, null),
    (200, 'Cash collected', 0, true, null),
    (600, 'Paid out', 0, true, null),
    (800, 'Payouts that reached the bank', 0, true, null),
    (1000, 'Net of the bank''s lines', 0, true, null)
)
