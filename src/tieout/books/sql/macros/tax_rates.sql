-- Macros for the rate of a tax that no file names.

-- The percentage to so many places, if it gives the tax to within a minor unit and 0.002% of the net.
create macro fitting_rate(net, tax, half_unit, places) as list_filter(
    [cast(share(tax, abs(net), 100, places) as decimal(9, 4))],
    lambda rate: abs(in_units(net) * in_units(rate) - in_units(tax) * 1000000)
    <= in_units(2 * half_unit) * 1000000 + in_units(net) * 20
)[1];

-- The one with the fewest decimals that fits.
create macro tax_rate_of(net, tax, half_unit) as case
    when tax = 0 then 0
    when abs(tax) <= abs(net)
        then coalesce(
            fitting_rate(net, tax, half_unit, 0), fitting_rate(net, tax, half_unit, 1),
            fitting_rate(net, tax, half_unit, 2), fitting_rate(net, tax, half_unit, 3)
        )
end;
