-- One row for each row of PayPal's activity, with its kind and the sale that it belongs to.
-- A type says what happened, but not whether the firm was selling or buying. The payment that it goes back to does. A
-- chargeback may name its hold, and its reversal the chargeback, so references are followed for three steps.
with identified as (
    select * replace (coalesce(transaction_id, key) as transaction_id) from paypal_activity
),

numbered as (
    select
        *,
        row_number() over (partition by transaction_id order by cast(date as timestamptz) asc, gross desc, key asc)
            as nth
    from identified
),

originals as (
    select
        transaction_id as id,
        case when meaning = $payment then gross >= 0 end as is_sale,
        meaning = $refund and gross < 0 as is_own_refund,
        case when meaning <> $payment then reference_txn_id end as names
    from numbered
    where nth = 1
),

traced as (
    select
        numbered.*,
        one.is_own_refund as names_a_refund,
        coalesce(own.is_sale, one.is_sale, two.is_sale, three.is_sale) as is_of_a_sale,
        case
            when numbered.meaning = $payment or own.is_sale then numbered.transaction_id
            else coalesce(two.names, one.names, numbered.reference_txn_id, numbered.transaction_id)
        end as sale_id
    from numbered
    left join originals as own on numbered.transaction_id = own.id
    left join originals as one on numbered.reference_txn_id = one.id and numbered.meaning <> $payment
    left join originals as two on one.names = two.id
    left join originals as three on two.names = three.id
)

select
    key, file, line, row_order, date, type, status, has_balance_impact, sale_id, name, country_code, invoice_number,
    transaction_id || if(nth = 1, '', '-' || nth) as id,
    case
        when meaning = $payment then if(coalesce(is_of_a_sale, gross >= 0), $payment, $purchase)
        when meaning in ($refund, $chargeback, $reversal) and not is_of_a_sale then $purchase
        when meaning = $refund then if(gross <= 0 or names_a_refund, $refund, $purchase)
        when meaning = $reversal then if(gross <= 0 or is_of_a_sale, $chargeback, $purchase)
        when meaning in ($payout, $failed_payout) then if(gross <= 0, $payout, $failed_payout)
        when meaning = $notice then $unknown
        else meaning
    end as kind,
    case
        when kind = $payout then transaction_id
        when kind = $failed_payout then if(nth = 1, coalesce(reference_txn_id, transaction_id), transaction_id)
    end as payout_id,
    gross as amount,
    -coalesce(fee, 0) as fee,
    net as stated_net,
    cast(currency as varchar) as currency,
    abs(nullif(sales_tax, 0)) as tax,
    if(gross < 0, to_email_address, from_email_address) as email
from traced
