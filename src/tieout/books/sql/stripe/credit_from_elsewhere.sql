-- One row for each of Stripe's invoices that starts from another balance than its customer's earlier ones left.
-- `amount` is the credit that no invoice gave. With no invoice of that customer before it since the books opened, it is
-- from before the start, and falls on the day before.
with customers as (
    select distinct account, customer_id, currency from stripe_documents
    where starting_balance <> 0 or applied <> 0
),

invoices as (
    select stripe_documents.* from stripe_documents
    semi join customers
        on
            stripe_documents.account = customers.account and stripe_documents.customer_id = customers.customer_id
            and stripe_documents.currency = customers.currency
    where stripe_documents.starting_balance is not null and stripe_documents.issued <= $closing_day
),

moves as (
    select id, account, customer_id, currency, issued_at as moment, number, applied, false as is_void from invoices
    union all
    select id, account, customer_id, currency, voided_at, number, -applied, true from invoices
    where voided_on is not null
),

expected as (
    select
        id, is_void,
        sum(applied) over (
            partition by account, customer_id, currency order by cast(moment as timestamptz), number, is_void
        ) - applied as balance
    from moves
),

gaps as (
    select
        invoices.*,
        expected.balance - invoices.starting_balance as gap,
        cast(gap - coalesce(lag(gap) over in_order, 0) as decimal(18, 4)) as amount,
        coalesce(lag(invoices.issued) over in_order <= $first_opening_day, true) as is_from_before
    from invoices
    inner join expected on invoices.id = expected.id and not expected.is_void
    window in_order as (
        partition by invoices.account, invoices.customer_id, invoices.currency
        order by cast(invoices.issued_at as timestamptz), invoices.number
    )
)

select
    account, id, number, customer_id, customer, currency, amount, file, line,
    if(is_from_before, $first_opening_day, issued) as day,
    case
        when currency = $currency then amount
        else coalesce(pro_rata(value, amount, total, $decimals), rounded_product(amount, rate, $decimals))
    end as value
from gaps
where amount <> 0
