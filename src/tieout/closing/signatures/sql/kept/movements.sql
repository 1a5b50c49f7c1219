-- One row for each movement that a signed close keeps: the period's, those that it restates, and all that is needed to
-- follow them and its payouts to the bank.
with followed as (
    select account, payout_id from listed_payouts
    union
    select account, paid_in from saved_movements
    where is_in_period
),

payouts as (
    select saved_movements.* from saved_movements
    semi join followed
        on
            saved_movements.account = followed.account
            and coalesce(saved_movements.payout_id, saved_movements.id) = followed.payout_id
    where saved_movements.kind in ('payouts', 'failed_payouts')
)

select * from saved_movements
where
    is_in_period or is_in_accounts_period or id in $changed_ids
    or (account, paid_in) in (select (listed_payouts.account, listed_payouts.payout_id) from listed_payouts)
    or (account, id) in (select (payouts.account, payouts.id) from payouts)
    or (account, id) in (select (payouts.paired_account, payouts.paired_id) from payouts)
    or (paired_account, paired_id) in (
        select (own.account, own.id) from saved_movements as own
        where own.is_in_period and own.paired_id is not null
    )
