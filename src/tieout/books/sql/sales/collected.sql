-- One row for each payment, refund and chargeback of the downloads, in the order in which they were given.
-- What was settled in the company's currency needs no rate, and so stands for what was charged.
-- Stored as a view.
with given as not materialized (
    select * from taken_entries
    where kind in $revenue_kinds
    union all by name
    select * from receipts
),

marked as not materialized (
    select *, charged_currency is not null and currency <> $currency as is_converted from given
)

select
    * replace (
        in_order_given(batch, row_order) as row_order,
        if(is_converted, charged_amount, amount) as amount,
        if(is_converted, charged_currency, currency) as currency,
        kind in $outgoing_kinds and amount > 0 as is_reversal
    ),
    if(is_converted, amount, null) as settled_amount,
    if(is_converted, currency, null) as settled_currency,
    amount as account_amount,
    currency as account_currency
from marked
