"""Roughly what each currency is worth, to catch a rate that is upside down or for 100 units. It converts nothing.

All figures are units for one USD. The single ones are the market rates of 10 June 2025, as the public currency-api
gave them, rounded to two digits. The ranges are estimates, meant to hold the ten years before that day and some after.
Every reference rate of the European Central Bank from January 2015 to November 2026 is within these figures.
"""

from decimal import Decimal
from functools import cache
from typing import NamedTuple

_STEADY = """
    AED:3.7 AFN:70 ALL:86 AMD:380 ANG:1.8 ATS:12 AWG:1.8 AZN:1.7 BAM:1.7 BBD:2 BDT:120 BEF:35 BGN:1.7 BHD:0.38 BMD:1
    BRL:5.6 BSD:1 BTN:86 BWP:13 BYN:3.3 BZD:2 CLF:0.024 CLP:940 CNH:7.2 CNY:7.2 COP:4100 CRC:510 CUC:1 CVE:97
    CYP:0.51 CZK:22 DEM:1.7 DJF:180 DKK:6.5 DOP:59 DZD:130 EEK:14 ERN:15 ESP:150 FIM:5.2 FJD:2.2 FRF:5.8 GEL:2.7
    GMD:72 GNF:8700 GRD:300 GTQ:7.7 GYD:210 HKD:7.8 HNL:26 HRK:6.6 HUF:350 IDR:16000 IEP:0.69 ILS:3.5 INR:86
    IQD:1300 ISK:130 ITL:1700 JMD:160 JPY:150 KES:130 KGS:87 KHR:4000 KMF:430 KPW:900 KRW:1400 KWD:0.31 LKR:300
    LRD:200 LSL:18 LTL:3 LUF:35 LVL:0.62 MAD:9.2 MDL:17 MGA:4500 MKD:54 MNT:3600 MOP:8.1 MRO:400 MRU:40 MTL:0.38
    MUR:46 MVR:15 MXN:19 MXV:2.2 MYR:4.2 MZN:64 NAD:18 NIO:37 NLG:1.9 NOK:10 NPR:140 OMR:0.38 PAB:1 PEN:3.6 PGK:4.2
    PHP:56 PLN:3.8 PTE:180 PYG:8000 QAR:3.6 RON:4.4 RSD:100 RWF:1400 SAR:3.8 SBD:8.5 SCR:15 SEK:9.6 SIT:210 SKK:26
    SOS:570 STD:22000 STN:22 SVC:8.8 SZL:18 THB:33 TJS:9.9 TMT:3.5 TND:3 TOP:2.4 TTD:6.8 TWD:30 TZS:2600 UGX:3600
    UYU:42 VND:26000 VUV:120 WST:2.6 XAF:580 XCD:2.7 XCG:1.8 XOF:580 XPF:100 ZAR:18
"""
_STEADY_FACTOR = Decimal("2.5")  # How far either way a steady currency may be from its figure.

# These need narrow ranges, or they would fit upside down too. The euro's and the franc's still do, near parity.
_NEAR_THE_DOLLAR = """
    AUD:0.9-2.4 BND:1.05-2 CAD:0.9-1.9 CHF:0.55-1.1 EUR:0.6-1.25 FKP:0.45-1 GBP:0.45-1 GIP:0.45-1 JOD:0.5-1
    KYD:0.6-1 NZD:1.05-2.7 SGD:1.05-2 SHP:0.45-1 USD:1-1 XDR:0.5-1
"""
# These have lost most of their worth or changed their unit, and have room to fall much further.
_FALLING = """
    AOA:90-10000 ARS:8-50000 BIF:1200-30000 BOB:3-100 CDF:800-30000 CUP:1-2000 EGP:6-500 ETB:18-1500 GHS:2.5-100
    HTG:40-1300 IRR:25000-50000000 KZT:150-3000 LAK:7000-200000 LBP:1400-1000000 LYD:1.2-50 MMK:900-20000
    MWK:400-20000 NGN:150-15000 PKR:90-2000 RUB:23-800 SDG:5-50000 SLE:8-250 SLL:4000-250000 SRD:3-400 SSP:2-200000
    SYP:50-150000 TRY:1.1-1000 UAH:7-400 UZS:2300-100000 VED:2-1000000 VES:2-5000000 YER:200-10000 ZMW:5-200
    ZWG:10-3000
"""
# Replaced by a new unit, and units of account.
_OTHERS = """
    AZM:2000-20000 BOV:1-15 BYR:1000-100000 CHE:0.55-1.25 CHW:0.55-1.1 COU:5-30 CSD:40-250 GHC:5000-1000000
    MGF:3000-60000 MZM:10000-160000 ROL:10000-110000 SDD:100-5000000 SRG:1000-400000 TMM:2000-45000
    TRL:500000-1000000000 USN:1-1 UYI:3-20 UYW:10-70 VEB:500-1000000000 VEF:2-1000000000000 XSU:0.5-1.5
    XUA:0.5-1 YUM:10-250 ZMK:3000-200000 ZWD:50-1000000000000 ZWL:2.5-100000
"""
# Pairs that would fit upside down too, by way of the dollar. Each is what the first is worth in the second.
_PAIRS = {("EUR", "GBP"): ("0.6", "1"), ("NZD", "AUD"): ("0.7", "1")}
_METALS = "XAG:0.003-0.25 XAU:0.00005-0.004 XPD:0.0001-0.006 XPT:0.0001-0.003"


class Range(NamedTuple):
    least: Decimal
    most: Decimal

    def holds(self, number: Decimal) -> bool:
        return self.least <= number <= self.most


@cache
def usual_rates(currency: str, base: str) -> Range | None:
    """What one unit of `currency` may be worth in `base`. None when either is unknown here."""
    if ends := _PAIRS.get((currency, base)):
        return Range(*map(Decimal, ends))
    if ends := _PAIRS.get((base, currency)):
        return Range(*(1 / Decimal(end) for end in reversed(ends)))
    units, base_units = _units_for_a_dollar().get(currency), _units_for_a_dollar().get(base)
    if not (units and base_units):
        return None
    return Range(base_units.least / units.most, base_units.most / units.least)


@cache
def _units_for_a_dollar() -> dict[str, Range]:
    ranges = {}
    for entry in _STEADY.split():
        code, units = entry.split(":")
        ranges[code] = Range(Decimal(units) / _STEADY_FACTOR, Decimal(units) * _STEADY_FACTOR)
    for entry in f"{_NEAR_THE_DOLLAR} {_FALLING} {_OTHERS} {_METALS}".split():
        code, ends = entry.split(":")
        ranges[code] = Range(*map(Decimal, ends.split("-")))
    return ranges
