-- One row for each of Stripe's invoices, on the company's days: as today's exports have it, unless only a signed close
-- has it, or has a later version. What an export does not state stays as it was signed.
-- `applied` is what the customer's balance paid of it, and `credited` what credit notes took off before it was paid.
-- One whose number the package has too `is_in_package`, and is posted as the package's. A void with no date was never
-- issued.
-- Stored as a view.
with today as not materialized (
    select
        given.* replace (
            coalesce(nullif(given.number, given.id), signed.number, given.id) as number,
            coalesce(given.customer_id, signed.customer_id) as customer_id,
            coalesce(given.country, signed.country) as country,
            coalesce(given.tax, signed.tax) as tax,
            coalesce(given.starting_balance, signed.starting_balance) as starting_balance,
            coalesce(given.due_at, signed.due_at) as due_at,
            coalesce(given.paid_at, signed.paid_at) as paid_at,
            coalesce(given.voided_at, signed.voided_at) as voided_at,
            coalesce(given.uncollectible_at, signed.uncollectible_at) as uncollectible_at,
            coalesce(given.service_starts_at, signed.service_starts_at) as service_starts_at,
            coalesce(given.service_ends_at, signed.service_ends_at) as service_ends_at
        ),
        signed.value as signed_value, signed.written_off_on as signed_write_off, false as is_put_away
    from source_stripe_invoices as given
    left join signed_stripe_invoices as signed on given.id = signed.id
    where coalesce(given.stage >= signed.stage, true)
),

versions as not materialized (
    select * from today
    union all by name
    select
        signed.* exclude (value, written_off_on),  -- noqa: RF02
        signed.value as signed_value, signed.written_off_on as signed_write_off, true as is_put_away
    from signed_stripe_invoices as signed
    anti join today on signed.id = today.id
),

in_package as (
    select distinct number from source_invoices
    where status = 'owed'
)

select
    versions.*,
    in_package.number is not null as is_in_package,
    not is_in_package and (versions.status <> 'void' or versions.voided_at is not null) as is_posted,
    company_day(versions.issued_at) as issued,
    company_day(versions.service_starts_at) as first_day,
    company_day(versions.service_ends_at) - 1 as last_day,
    case
        when versions.amount_due > 0 then versions.amount_due
        when versions.status = 'void' then greatest(versions.total + coalesce(versions.starting_balance, 0), 0)
        else greatest(coalesce(versions.amount_paid, 0), 0)
    end as due,
    case
        when versions.starting_balance is null then versions.total - due
        when versions.ending_balance is not null and versions.status <> 'void'
            then versions.ending_balance - versions.starting_balance
        else versions.total - greatest(versions.total + versions.starting_balance, 0)
    end as applied,
    versions.total - applied - due as credited
from versions
left join in_package on versions.number = in_package.number
