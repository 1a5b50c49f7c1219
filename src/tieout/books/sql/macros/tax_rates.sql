-- Macros for the rate of a tax that no file names.

-- `in_units`, within 64 bits, which is several times faster. It is for amounts below a million.
create macro few_units(amount) as cast(cast(abs(amount) as decimal(10, 4)) * 10000 as bigint);

-- Of the percentage to no, one, two and three places, the first that gives the tax to within a minor unit and 0.002% of
-- the net. All are in whole ten-thousandths.
create macro fitting_rate(net, tax, minor_unit) as list_filter(
    list_transform([10000, 1000, 100, 10], lambda step: (tax * 1000000 // net + step // 2) // step * step),
    lambda rate: abs(net * rate - tax * 1000000) <= minor_unit * 1000000 + net * 20
)[1];

-- The one with the fewest decimals that fits.
create macro tax_rate_of(net, tax, half_unit) as case
    when tax = 0 then 0
    when abs(tax) <= abs(net) then cast(
        case
            when abs(net) = 100 then abs(tax)
            when abs(net) < 1000000
                then 0.0001 * cast(fitting_rate(few_units(net), few_units(tax), few_units(2 * half_unit)) as integer)
            else 0.0001 * cast(fitting_rate(in_units(net), in_units(tax), in_units(2 * half_unit)) as integer)
        end as decimal(9, 4)
    )
end;
