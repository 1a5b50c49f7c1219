-- One row for each signed row that a person has taken back: a processor's with its fee, a receipt, or a bank line.
with signed as (
    select account, coalesce(cash_id, id) as id, currency, sum(amount) as amount from as_signed
    where exists (from keys_taken_back)
    group by all
    union all
    select account, id, currency, sum(amount) from signed_pairs
    where debit = 'bank' and id is not null
    group by all
)

select distinct signed.account, signed.id, keys_taken_back.key from signed
inner join keys_taken_back on keys_taken_back.key = $vanished_key
