-- One row for each invoice and credit note of the signed closes that no export has any more, as it was last signed.
-- One that an earlier close took back stays so, unless it has been posted again since.
with lacking as (
    select signed_invoices.*, $vanished_key as key
    from signed_invoices
    anti join source_invoices
        on
            signed_invoices.number = source_invoices.number
            and signed_invoices.is_credit_note = source_invoices.is_credit_note
),

posted as (
    select item from signed_pairs
    where rule in ('invoices', 'opening_debts')
    group by item
    having sum(amount) <> 0
)

select lacking.*, decided.key is not null and not (decided.is_spent and posted.item is not null) as is_taken_back
from lacking
left join all_keys_taken_back as decided on lacking.key = decided.key
left join posted on lacking.number = posted.item
