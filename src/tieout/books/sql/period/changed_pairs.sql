-- One row for each pair of a bank line or an invoice in the signed days that today's files post otherwise.
-- What no file has any more stays as it was signed. So does a line whose other end, such as its payout, is put away,
-- and a processor's line that its export had shown to be from before the start.
with today as (
    select
        rule_pairs.* exclude (dated) replace (
            coalesce(signed_entries.account, rule_pairs.account) as account,
            coalesce(signed_entries.id, rule_pairs.id) as id
        ),
        rule_pairs.day as dated
    from rule_pairs
    left join signed_entries
        on rule_pairs.account = signed_entries.account_today and rule_pairs.id = signed_entries.id_today
    where
        $is_compared
        and (rule_pairs.day between $first_opening_day + 1 and $opening_day or rule_pairs.rule = 'opening_debts')
),

unchanged as (
    select account, id from signed_entries
    where is_put_away
    union
    select account, id from signed_alone
    union
    select signed_pairs.account, signed_pairs.id from signed_pairs
    semi join today on signed_pairs.account = today.account and signed_pairs.id = today.id and today.credit = 'suspense'
    where signed_pairs.rule = 'bank_lines' and signed_pairs.credit = 'opening'
),

all_sides as (
    select *, 1 as sign from today
    union all by name
    select *, -1 as sign from signed_pairs
    where $is_compared
),

-- Such a row still follows the decision that sent its money to an account.
decided_earlier as (
    select signed_pairs.* from signed_pairs
    semi join unchanged on signed_pairs.account = unchanged.account and signed_pairs.id = unchanged.id
    where signed_pairs.rule = 'decided_pairs'
),

sides as (
    select all_sides.* from all_sides
    anti join unchanged on all_sides.account = unchanged.account and all_sides.id = unchanged.id
    union all by name
    select *, -1 as sign from decided_earlier
    union all by name
    select decided_earlier.* replace (decided_accounts.role as credit, decided_accounts.named as named), 1 as sign
    from decided_earlier
    inner join decided_accounts on decided_earlier.decision = decided_accounts.decision
),

compared as (
    select
        rule, kind, debit, credit, named, account, id, item, currency, credit_currency, country, tax_rate,
        cast(sum(sign * amount) as decimal(18, 4)) as amount,
        sum(sign * credit_amount) as credit_amount,
        if(count(value) = count(*), sum(sign * value), null) as value,
        coalesce(sum(value) filter (sign < 0), 0) as signed_value,
        arg_max(dated, sign) as dated,
        max(journal) as journal,
        arg_max(decision, sign) as decision,
        arg_max(party, sign) as party,
        arg_max(description, sign) as description,
        arg_max(file, sign) as file,
        arg_max(line, sign) as line
    from sides
    group by all
    having sum(sign * sides.amount) <> 0 or (count(sides.value) = count(*) and sum(sign * sides.value) <> 0)
)

-- A processor's entry is caught up whole, as takings. Here it only moves between those and the invoice.
select
    compared.* replace (
        if(compared.debit in ('clearing', 'timing', 'gateway'), $takings_role, compared.debit) as debit,
        if(compared.kind = 'opening', 'opening_debts', compared.kind) as kind,
        cast(coalesce(compared.value, rounded_product(compared.amount, day_rates.rate, $decimals)) as decimal(18, 4))
            as value
    ),
    compared.debit as cash_role,
    $closing_day as day,
    true as is_prior
from compared
left join day_rates on compared.currency = day_rates.currency and day_rates.day = $closing_day
