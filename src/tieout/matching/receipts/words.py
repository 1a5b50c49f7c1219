"""A bank's text as words, and the words that say nothing of who paid."""

import re
import unicodedata
from typing import NamedTuple

_WORD = re.compile(r"([\W_]*)([0-9]+|[^\W0-9_]+)")
_WITHOUT_MARKS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "'": "", "\u2019": ""})


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FOR_INVOICE = _words(
    "inv invs invoice invoices invno invnr invoiceno bill rechnung rechnungen rechnungsnr rechnungsnummer rg rnr renr "
    "factuur facturen factuurnr factuurnummer facture factures factura facturas fattura fact faktura"
)
FOR_CREDIT_NOTE = _words("cn note notes creditnote memo gutschrift creditnota avoir")
FOR_NUMBER = _words("no nos nr num number numbers nummer numero n")
FOR_OTHER_NUMBERS = _words(
    "po order orders ord purchase cn credit note acc acct account customer cust client supplier vendor job contract "
    "cheque chq check tel bestellung bestellnr auftrag kunde kundennr kdnr klantnr commande pedido"
)
OF_BANKS = _words(
    "bgc bacs chaps fp fpi fps faster ach wire swift sepa giro tfr trf transfer bank counter direct online credit cr "
    "deposit dep lodgement remittance inward incoming international automated standing so sto payment payments pmt "
    "pymt pay paid received receipt from by for to of on re ref reference our your thanks thank you fee fees part "
    "balance final gutschrift uberweisung zahlung von eref svwz overboeking betaling naam van virement vir recu de "
    "transferencia"
)
MONTHS = _words(
    "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september "
    "october november december"
)
LEGAL_ENDINGS = _words(
    "ltd limited plc llp lp llc inc incorporated corp corporation co company pty pte gmbh mbh ag kg ug ohg ev se bv nv "
    "vof sa sas sarl srl spa sl ab as aps oy"
)
COMMON = FOR_INVOICE | FOR_NUMBER | FOR_OTHER_NUMBERS | OF_BANKS | MONTHS


class Word(NamedTuple):
    """A run of letters or a run of digits, so INV1032 is two."""

    gap: str  # What stands between it and the word before.
    text: str

    @property
    def is_digits(self) -> bool:
        return "0" <= self.text[0] <= "9"


def words_of(text: str) -> list[Word]:
    """A text's words, in lower case and without accents, which banks drop."""
    text = text.casefold().translate(_WITHOUT_MARKS)
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return list(map(Word._make, _WORD.findall(text)))


def as_whole_words(words: str) -> re.Pattern[str]:
    """A pattern for the words alone in a plain text: VAT is not in ELEVATE. Banks do run words and digits together."""
    letter = r"[^\W0-9_]"
    return re.compile(f"(?<!{letter}){re.escape(plain(words))}(?!{letter})")


def plain(text: str) -> str:
    """A text without regard to case, spacing or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
