-- One row for each matter that a person should look at, with the amount at stake.
-- That is the cash kept out of revenue, where the matter is about that, and else the sum of its first finding.
-- Amounts in several currencies are given in the company's.
with figures as (
    select
        firsts.*,
        cash.matter is not null
        and (cash.has_payments or firsts.exception not in ('paid_without_payment', 'unfamiliar_status')) as is_of_cash,
        case when is_of_cash then cash.is_one_currency else firsts.is_one_currency end as has_own_currency,
        case when is_of_cash then cash.currency else firsts.currency end as own_currency,
        case when is_of_cash then cash.amount else firsts.total_amount end as own_amount,
        case when is_of_cash then cash.value else firsts.total_value end as value
    from matter_findings as firsts
    left join cash_kept_out as cash on firsts.matter = cash.matter
    where firsts.finding_number = 1
)

select
    matter,
    exception as kind,
    its_order_id as order_id,
    case when subject = 'customers' then id end as customer_id,
    cast(case when has_own_currency then own_amount else value end as decimal(38, 4)) as amount,
    case when has_own_currency then own_currency else $currency end as currency,
    cast(case when has_own_currency and own_amount = 0 then 0 else value end as decimal(38, $decimals)) as value
from figures
