-- One row for each exception, with the amount at stake.
-- That is the cash kept out of revenue, where the exception is about that, and else the sum of its first part.
-- Amounts in several currencies are given in the company's.
with figures as (
    select
        firsts.*,
        cash.exception_id is not null
        and (cash.has_payments or firsts.exception not in ('paid_without_payment', 'unfamiliar_status')) as is_of_cash,
        case when is_of_cash then cash.is_one_currency else firsts.is_one_currency end as has_own_currency,
        case when is_of_cash then cash.currency else firsts.currency end as own_currency,
        case when is_of_cash then cash.amount else firsts.total_amount end as own_amount,
        case when is_of_cash then cash.value else firsts.total_value end as value
    from exception_parts as firsts
    left join cash_kept_out as cash on firsts.exception_id = cash.exception_id
    where firsts.part_number = 1
)

select
    exception_id,
    exception as kind,
    its_order_id as order_id,
    case when subject = 'customers' then id end as customer_id,
    cast(case when has_own_currency then own_amount else value end as decimal(38, 4)) as amount,
    case when has_own_currency then own_currency else $currency end as currency,
    cast(case when has_own_currency and own_amount = 0 then 0 else value end as decimal(38, $decimals)) as value
from figures
