-- One row for each charge that one of Stripe's invoices names, with that invoice's number if the package has it too.
-- Stored as a view.
select charge, if(is_in_package, number, null) as number_in_package from stripe_invoices
where charge is not null and (is_posted or is_in_package)
