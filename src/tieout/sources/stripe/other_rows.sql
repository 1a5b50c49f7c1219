-- One row for each row of Stripe's balance that is no revenue, with the payout that it is, or that it takes back.
-- With the default columns a payout's row lacks the payout's id, which the rows in it may give. Their sum tells.
with others as (
    select * from stripe_balance
    where kind not in $revenue_kinds
),

unnamed as (
    select * from others
    where kind = 'payouts' and coalesce(source_id, paid_in) is null
),

named_payouts as (
    select
        paid_in,
        currency,
        sum(gross - coalesce(fee, 0)) as total,
        min(paid_on) as paid_on,
        max(created_utc) as last_row_at
    from stripe_balance
    where paid_in is not null and category <> 'payout'
    group by all
),

recognised as (
    select
        unnamed.key,
        named_payouts.paid_in as recognised_id
    from named_payouts
    inner join unnamed
        on
            named_payouts.currency = unnamed.currency and -named_payouts.total = unnamed.gross
            and coalesce(
                named_payouts.paid_on - cast(left(unnamed.created_utc, 10) as date) between -1 and 7,
                named_payouts.last_row_at <= unnamed.created_utc
            )
    qualify
        dense_rank() over (partition by unnamed.gross order by unnamed.created_utc, unnamed.key)
        = dense_rank() over (
            partition by unnamed.gross order by named_payouts.paid_on, named_payouts.last_row_at, recognised_id
        )
),

with_ids as (
    select
        others.*,
        case
            when others.kind = 'payouts'
                then coalesce(others.source_id, others.paid_in, recognised.recognised_id, others.key)
        end as own_id
    from others
    left join recognised on others.key = recognised.key
)

select
    here.*,
    case
        when here.kind = 'failed_payouts'
            then coalesce(
                here.source_id,
                (
                    select max_by(sent.own_id, sent.created_utc) from with_ids as sent
                    where
                        sent.gross = -here.gross and sent.currency = here.currency
                        and sent.created_utc <= here.created_utc
                ),
                here.key
            )
        else here.own_id
    end as payout_id
from with_ids as here
