-- Macros for shares of an invoice.

-- `amount` times `part` over `whole`, rounded half away from zero. Unlike `share`, it has a sign and always rounds.
-- It divides whole ten-thousandths, within 64 bits where they fit, which is several times faster.
create macro pro_rata(amount, part, whole, places) as
cast(sign(amount) * sign(part) * sign(whole) * round(0.0001 * case
    when greatest(abs(amount), abs(part), abs(whole)) < 100000
        then cast(few_units(amount) * few_units(part) // nullif(few_units(whole), 0) as decimal(18, 0))
    else cast(in_units(amount) * in_units(part) // nullif(in_units(whole), 0) as decimal(18, 0))
end, places) as decimal(18, 4));

-- The same, for an amount in any currency, rounded to that one's minor unit. `round` takes only constant places.
create macro pro_rata_in(currency, amount, part, whole) as
cast(
    round(cast(pro_rata(amount, part, whole, 4) as decimal(28, 4)) * $minor_units_in_one, 0) * $minor_unit
    as decimal(18, 4)
);

-- What is left of a value at the end of a day, once the days of service up to then have had their part of it.
create macro unearned(value, first_day, last_day, day, places) as case
    when day >= last_day then 0
    when day < first_day then value
    else value - pro_rata(value, day - first_day + 1, last_day - first_day + 1, places)
end;
