"""What PayPal's types of row mean, in English, French, German, Italian, Dutch and Spanish."""

from tieout.model.cash_kinds import (
    CONVERSION,
    FAILED_PAYOUT,
    FEE,
    PAYOUT,
    PURCHASE,
    RESERVE,
    TRANSFER,
    UNKNOWN,
    WITHHELD_TAX,
)
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.sources.exports.row_types import Patterns

NOTICE = "notices"
"""An authorization, an invoice or an item of a basket: it moves no money."""

REVERSAL = "reversals"
"""PayPal undid a payment, whether the firm had received it or made it."""


def _with_any(words: str) -> str:
    """A pattern for a type that has one of these words."""
    return rf".*\b(?:{words})\b.*"


def _with_both(words: str, other_words: str) -> str:
    return f"(?={_with_any(words)}){_with_any(other_words)}"


_UNDONE = (
    r"reversal|reversed|cancell?ed|cancellation|annulation|rejet|ruckbuchung|storn\w+|annullamento"
    "|terugboeking|annulering|cancelacion|anulacion"
)
_WITHDRAWAL = (
    r"(?:auto )?sweep|withdraw\w*|retrait|virement|abbuchung|auszahlung|prelievo|trasferimento"
    "|opname|retirada|retiro"
)
_DEPOSIT = (
    r"deposit|add funds|funds added|funding|approvisionnement|depot|\w*gutschrift|einzahlung|deposito|versamento"
    "|(?:sur le|vers le) compte paypal|sul conto paypal|als zahlungsquelle"
    r"|\w*storting"
)

PATTERNS: Patterns = (
    (UNKNOWN.name, _with_any(r"bonus|correction|\w*korrektur|correzione|working capital|loan|cash ?back")),
    (WITHHELD_TAX.name, "tax collected by partner"),
    (FEE.name, _with_any(r"fees?|frais|commissions?|\w*gebuhr\w*|\w*entgelt|tariff[ae]|commission[ei]")),
    (FEE.name, _with_any(r"\w*kosten|tarifa|comision")),
    (RESERVE.name, "pending balance payment"),
    (
        RESERVE.name,
        _with_any(
            r"hold|release|reserve|suspension|suspendus?|(?:de)?blocage|retenue|\w*einbehalt\w*|\w*freigabe"
            r"|\w+reserve|s?blocco|riserva|trattenuta|rilascio|\w*blokkering|vastgehouden|vrijgave|retencion|liberacion"
        ),
    ),
    (
        CONVERSION.name,
        _with_any(
            r"currency conversion|conversion de devises?|\w*umrechnung|conversione|\w*omrekening|conversion de divisas?"
        ),
    ),
    (
        NOTICE,
        _with_any(
            r"(?:re)?authori[sz]ation|autorisation|autorisierung|autorizzazione|autorisatie|autorizacion"
            "|shopping cart item"
        ),
    ),
    (NOTICE, "order|commande|bestellung|ordine|(?:invoice|request) (?:sent|received|item)"),
    (TRANSFER.name, "charge from (?:debit |credit )?card"),
    (PURCHASE.name, _with_any("debit card")),
    (TRANSFER.name, _with_any(_DEPOSIT)),
    (TRANSFER.name, _with_both(_WITHDRAWAL, "card|carte|kreditkarte|carta|creditcard|tarjeta")),
    (FAILED_PAYOUT.name, _with_both(_WITHDRAWAL, _UNDONE)),
    (PAYOUT.name, _with_any(_WITHDRAWAL)),
    (CHARGEBACK.name, _with_any("chargeback|retrofacturation|rejet de debit|contracargo|devolucion de cargo")),
    (CHARGEBACK.name, r"(?:\w+ (?:der |einer |von )?)?ruckbuchung"),
    (REFUND.name, _with_any(r"refund|remboursement|\w*ruckzahlung|\w*erstattung|rimborso|non reference credit")),
    (REFUND.name, _with_any("terugbetaling|reembolso")),
    (REVERSAL, _with_both(r"payment|paiement|\w*zahlung|pagamento|\w*betaling|pago", _UNDONE)),
    (REVERSAL, "reversal|zahlungs(?:ruckbuchung|storn[a-z]+)"),
    (PAYMENT.name, r".*payment(?: received| sent)?|donation received|.*zahlung|(?:zahlung|paiement|pagamento)\b.*"),
    (PAYMENT.name, r".*betaling|(?:betaling|pago)\b.*"),
)
