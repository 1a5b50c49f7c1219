"""Currency codes and their decimals, by ISO 4217 as of 1 January 2026.

They are listed here because a package's list drops a code when it is withdrawn, and old books must keep reading alike.
Add a new code, and never remove one.
"""

_CURRENT = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """
    AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF CHW CNY
    COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS
    INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR
    MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP
    STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XAD XCD XCG YER ZAR ZMW ZWG
    """,
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_WITHDRAWN = {
    0: "BEF BYR ESP GRD ITL LUF MGF PTE TRL",
    2: """
    ANG ATS AZM BGN CSD CUC CYP DEM EEK FIM FRF GHC HRK IEP LTL LVL MRO MTL MZM NLG ROL SDD SIT SKK SLL SRG STD TMM
    VEB VEF YUM ZMK ZWD ZWL
    """,
}
_WITHOUT_MINOR_UNIT = "XAG XAU XBA XBB XBC XBD XDR XPD XPT XSU XTS XUA XXX"

DECIMALS = {
    code: decimals for listed in (_CURRENT, _WITHDRAWN) for decimals, codes in listed.items() for code in codes.split()
}
CURRENCIES = [*DECIMALS, *_WITHOUT_MINOR_UNIT.split()]

DISPUTED_DECIMALS = {"CLP": 2, "COP": 0, "CVE": 0, "HUF": 0, "IDR": 0, "ISK": 2, "MGA": 0, "TWD": 0, "UGX": 2}
"""What a processor uses against ISO 4217, by its own documentation.

Stripe: ISK, MGA and UGX, and it pays out HUF and TWD only in whole units. Adyen: CLP, CVE, IDR and ISK. SumUp: COP and
HUF.
"""
