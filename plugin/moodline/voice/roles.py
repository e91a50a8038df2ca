"""Guess which speaker is the customer, from what each says."""

import re
from collections.abc import Sequence

# In English, Italian, Chinese, German, Spanish, French and Portuguese.
_AGENT = re.compile(
    r"(can|may|could) i (help|assist)|i (can|will|'ll) help|(help|assist) you|for (calling|holding|waiting)"
    r"|anything else|would you like|your (account|order|card|name|address|booking|number)|one moment|let me check"
    r"|posso (aiutar|esser)|per aver chiamato|in linea|(il|la) (suo|sua) (ordine|nome|pratica|numero)"
    r"|(帮|幫|为|為)(助)?您|您的|请稍等|請稍等|感谢.{0,2}来电|感謝.{0,2}來電"
    r"|ihnen (weiter)?helfen|für sie tun|ihren anruf|ihre (kundennummer|bestellung)|einen moment"
    r"|puedo ayudar|por llamar|le atiende|su (cuenta|pedido|nombre|número)"
    r"|vous aider|(de|pour) votre appel|votre (compte|commande|numéro|dossier)|ne quittez pas"
    r"|posso ajud|por ligar|(sua|seu) (conta|pedido|nome|número|encomenda)"
)
_CUSTOMER = re.compile(
    r"\bi (need|want|would like|lost|ordered|paid|was charged)|\bi'd like|i(’m|'m| am) calling|help me"
    r"|\bmy (\w+ )?(account|order|card|bill|password|parcel|package|money|refund|balance)"
    r"|vorrei|ho bisogno|ho ordinato|(mio|mia) (ordine|conto|carta|pacco)"
    r"|我想|我要|我的"
    r"|ich (möchte|brauche|will)|meine?n? (konto|bestellung|karte|paket|rechnung)"
    r"|quiero|quisiera|necesito|\bmi (cuenta|pedido|tarjeta|paquete|factura)"
    r"|je (voudrais|veux)|j'ai (besoin|commandé)|(mon|ma) (compte|commande|carte|colis|facture)"
    r"|\bquero|gostaria|preciso|(meu|minha) (conta|pedido|cartão|encomenda|fatura)"
)


def agency(texts: Sequence[str]) -> int:
    """How many more of an agent's stock phrases than of a customer's a speaker uses."""
    said = " ".join(texts).lower()
    return len(_AGENT.findall(said)) - len(_CUSTOMER.findall(said))


def guess_customer(speakers: Sequence[Sequence[str]]) -> int | None:
    """The customer's place among one or two speakers' words, or None if a lone speaker is plainly an agent.

    The first speaker comes first. With nothing else to go on, that is the agent, who answers the call.
    """
    if len(speakers) == 1:
        return None if agency(speakers[0]) > 1 else 0
    return int(agency(speakers[0]) >= agency(speakers[1]))
