-- One row for each signed movement of a processor or a shop before the horizon, which is compared with nothing.
-- Stored as a view.
select * from all_signed
where day < $horizon and not is_receipt
