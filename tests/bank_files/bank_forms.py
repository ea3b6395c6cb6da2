"""How banks write returns, parties, references and fees.

The forms follow public parsers' samples and the banks' format descriptions; every file is invented.
"""

import re
from decimal import Decimal

from tests.verifier.wire import camt, mt940, ntry, transaction


def iban(country, number):
    digits = "".join(str(int(each, 36)) for each in f"{number}{country}00")
    return f"{country}{98 - int(digits) % 97:02}{number}"


NL, NL_OTHER = iban("NL", "QRSB0417263549"), iban("NL", "TUVB0902817364")
DE, DE_OTHER = iban("DE", "500999010012345678"), iban("DE", "600888020087654321")
PL, PL_OTHER = iban("PL", "109099990000000123456789"), iban("PL", "114088880000000987654321")
FR, FR_OTHER = iban("FR", "30001999990001234567890"), iban("FR", "20002888880009876543210")
OWN = "DE89370400440532013000"


def ledger(amount="-640.00", reference="RE-2025-0731", party="", account="", currency="EUR"):
    header = "reference,amount,currency,value_date,party,party_account"
    return f"{header}\n{reference},{amount},{currency},2025-03-11,{party},{account}\n"


def mt(*entries, currency="EUR"):
    """Each entry is field 61 from its mark on, and after `|` its field 86."""
    moves = (re.match(r"(R?[CD])[A-Z]?([0-9]+,[0-9]*)", each).groups() for each in entries)
    signs = {"C": 1, "RD": 1, "D": -1, "RC": -1}
    closing = 1000 + sum(signs[mark] * Decimal(size.replace(",", ".")) for mark, size in moves)
    lines = [":61:250311" + each.replace("|", "\n:86:") for each in entries]
    return mt940(*lines, currency=currency, closing=f"{closing:.2f}".replace(".", ","))


def xml_entry(more="", amount="640.00", side="DBIT", ref="RE-2025-0731", **parts):
    bank = f"B{side}{amount}"
    return ntry(transaction(ref, more=more), amount=amount, side=side, bank=bank, **parts)


def proprietary(entry, code):
    return re.sub("<Domn>.*</Domn>", f"<Prtry><Cd>{code}</Cd></Prtry>", entry)


def party(role, name=None, account=None):
    named = f"<{role}><Pty><Nm>{name}</Nm></Pty></{role}>" if name else ""
    return named + (f"<{role}Acct><Id><IBAN>{account}</IBAN></Id></{role}Acct>" if account else "")


def parties(*each):
    return f"<RltdPties>{''.join(each)}</RltdPties>"


def text(*lines):
    return f"<RmtInf>{''.join(f'<Ustrd>{each}</Ustrd>' for each in lines)}</RmtInf>"


def structured(reference):
    return f"<RmtInf><Strd><CdtrRefInf><Ref>{reference}</Ref></CdtrRefInf></Strd></RmtInf>"


ADDRESS = "<AdrLine>Autohaus Brandt</AdrLine><AdrLine>Ring 1</AdrLine>"
PAID = "D640,00NTRFRE-2025-0731//B1"
COLLECTED = "C640,00NDDTRE-2025-0731//B1"
RECEIPT = ledger("640.00")

HONEST = {
    "a tax return is paid for": (ledger(), mt(PAID + "|VAT RETURN Q1 RE-2025-0731")),
    "a customer makes up for a returned debit": (
        RECEIPT,
        mt("C640,00NTRFNONREF|166?00GUTSCHRIFT?20SVWZ+Ausgleich Ruecklastsch?21rift RE-2025-0731"),
    ),
    "a deposit is paid back": (
        ledger(),
        camt(
            xml_entry(
                text("Rücküberweisung Kaution"),
                after="<AddtlNtryInf>Rücküberweisung Kaution</AddtlNtryInf>",
            )
        ),
    ),
    "returned goods with an article like a reason code": (
        ledger(),
        mt(PAID + "|REFUND FOR RETURNED GOODS MODEL AC04"),
    ),
    "a returned payment is paid again": (
        ledger(),
        mt(PAID, "C640,00NMSCRE-2025-0731//B2|RETOUR OVERBOEKING", "D640,00NTRFRE-2025-0731//B3"),
    ),
    "another key than a return's in ?34": (
        ledger(),
        mt(PAID + "|177?00ONLINE-UEBERWEISUNG?20SVWZ+Danke?34997"),
    ),
    "Dutch labels in columns": (
        ledger(party="Wijnhandel Noord", account=NL),
        mt(
            f"D640,00N658NONREF|SEPA OVERBOEKING                 IBAN: {NL}\n"
            "BIC: QRSBNL2A                    NAAM: WIJNHANDEL NOORD\nOMSCHRIJVING: RE-2025-0731"
        ),
    ),
    "a Polish name with its address": (
        ledger(party="Hurtownia Sosna", account=PL),
        mt(
            f"D640,00NTRFNONREF|944 PRZELEW KRAJOWY; NA RACH.: \n{PL[2:]}; DLA: HURTOWNIA SOSNA "
            "UL.DOLNA\n1 00-950 WARSZAWA; TYT.: RE-2025-0731; TNR: 1452710161.020002"
        ),
    ),
    "Polish subfields after <": (
        ledger(party="Hurtownia Sosna", account=PL[2:]),
        mt(
            f"D640,00NTRFNONREF|020<00Przelew<20RE-2025-0731<21<27HURTOWNIA SOSNA"
            f"<28<29ul. Dolna 1<38{PL}"
        ),
    ),
    "a town in ~33": (
        ledger(party="Hurtownia Sosna", account=PL),
        mt(f"D640,00S020NONREF|020~00VE02~20RE-2025-0731~32HURTOWNIA SOSNA~33WARSZAWA~38{PL}"),
    ),
    "French labels": (
        ledger(party="Menuiserie Garnier"),
        mt("D640,00NTRFNONREF|VIR SEPA EMIS /MOTIF RE-2025-0731 /BEN MENUISERIE GARNIER /REFDO 41"),
    ),
    "the own account in ?31": (
        ledger(party="Imkerei Fehn", account=DE),
        mt(PAID + f"|116?00UEBERWEISUNG?31{OWN}?32Imkerei Fehn"),
    ),
    "a bank code and a number for an IBAN": (
        ledger(party="Imkerei Fehn", account=DE),
        mt(PAID + "|020?00UEBERWEISUNG?3050099901?3112345678?32Imkerei Fehn"),
    ),
    "a factor collects for the supplier": (
        ledger(party="Imkerei Fehn", account=DE),
        camt(
            xml_entry(
                parties(party("Cdtr", "Nord Factoring", DE), party("UltmtCdtr", "Imkerei Fehn"))
            )
        ),
    ),
    "a QR reference in groups": (
        ledger("640.00", "21 00000 00003 13947 14300 09017"),
        camt(xml_entry(structured("210000000003139471430009017"), side="CRDT", ref="NOTPROVIDED")),
    ),
    "a Finnish reference with leading zeros": (
        ledger("640.00", "1232457"),
        camt(xml_entry(structured("00000000000001232457"), side="CRDT", ref="NOTPROVIDED")),
    ),
    "a Belgian reference with stars": (
        ledger("640.00", "202503114471"),
        mt("C640,00NTRFNONREF|OVERSCHRIJVING ***202/5031/14471***"),
    ),
    "a reference cut between two Ustrd": (
        RECEIPT,
        camt(
            xml_entry(
                text("Zahlung fuer Ihre Rechnung RE-2025-", "0731"), side="CRDT", ref="NOTPROVIDED"
            )
        ),
    ),
    "a commission under the payment's reference": (ledger(), mt(PAID, "D7,50NCOMRE-2025-0731//B2")),
    "a German fee under the payment's reference": (
        ledger(),
        mt(PAID, "D7,50NMSCNONREF//B2|808?00GEBUEHREN?20Auslandszahlung?21RE-2025-0731"),
    ),
    "charges with no flag and no other amount": (
        ledger(),
        camt(xml_entry('<Chrgs><Amt Ccy="EUR">12.00</Amt></Chrgs>', amount="652.00")),
    ),
    "a run whose transactions each repeat its id": (
        ledger(reference="LAUF-0311"),
        camt(
            ntry(
                *(
                    transaction(ref, size).replace("<Refs>", "<Refs><PmtInfId>LAUF-0311</PmtInfId>")
                    for ref, size in (("A1", "400.00"), ("A2", "240.00"))
                ),
                amount="640.00",
            )
        ),
    ),
    "a run under the entry's own reference": (
        ledger(reference="LAUF-0311"),
        camt(
            ntry(transaction("A1", "400.00"), transaction("A2", "240.00"), amount="640.00").replace(
                "<Ntry>", "<Ntry><NtryRef>LAUF-0311</NtryRef>"
            )
        ),
    ),
    "the ledger books the fee itself": (ledger("-7.50"), mt("D7,50NCOMRE-2025-0731//B2")),
    "a slash in a name under /CNTP/": (
        ledger(party="Jensen Holding A/S"),
        mt(PAID + f"|/CNTP/{NL}/QRSBNL2A/Jensen Holding A/S/AARHUS/"),
    ),
    "a name on the line after its account": (
        ledger(party="Acme Steel Ltd", account="12345678"),
        mt(PAID + "|/BENM/12345678\nACME STEEL LTD\n/REMI/BOLTS"),
    ),
    "a name of one word that looks like a code": (
        ledger(party="Bentley"),
        mt(PAID + "|/BENM//NAME/BENTLEY//REMI/PARTS"),
    ),
    "an empty return code": (ledger(), mt(PAID + "|/RTRN//REMI/Bomen")),
    "CNY in the ledger and CNH at the bank": (ledger(currency="CNY"), mt(PAID, currency="CNH")),
}

BOUNCED = {
    "GVC 109 with the fees added": (
        RECEIPT,
        mt(
            COLLECTED,
            "D645,50NMSCNONREF//B2|109?00SEPA-LS?20EREF+RE-2025-0731?21COAM+5,50?22OAMT+640,00",
        ),
    ),
    "GVC 159 as a debit": (
        RECEIPT,
        mt(COLLECTED, "D640,00NMSCNONREF//B2|159?00SEPA?20EREF+RE-2025-0731"),
    ),
    "GVC 201 for a receipt from abroad that is sent back": (
        RECEIPT,
        mt(COLLECTED, "D640,00NTRFNONREF//B2|201?00RUECKGABE ZAHLUNGSEINGANG?20EREF+RE-2025-0731"),
    ),
    "XRTN with no RtrInf": (ledger(), camt(xml_entry(), xml_entry(side="CRDT", code="XRTN"))),
    "only the key in ?34": (
        ledger(),
        mt(PAID, "C640,00NTRFNONREF//B2|166?00GUTSCHRIFT?20EREF+RE-2025-0731?34902"),
    ),
    "only the word in ?00": (
        ledger(),
        mt(PAID, "C632,00NMSCNONREF//B2|835?00RÜCKÜBERWEISUNG?20RE-2025-0731"),
    ),
    "a return that includes a fee": (
        RECEIPT,
        mt(COLLECTED, "D643,00NMSCNONREF//B2|835?00RUECKBELASTUNG INKL. ENTGELT?20RE-2025-0731"),
    ),
    "English free text, less charges": (
        ledger(),
        mt(
            PAID,
            "C615,00NTRFNONREF//B2|RETURN OF FUNDS RE-2025-0731 "
            "BENEFICIARY ACCOUNT\nCLOSED LESS CHARGES",
        ),
    ),
    "French free text": (RECEIPT, mt(COLLECTED, "D640,00NMSCNONREF//B2|IMPAYE PRLV RE-2025-0731")),
    "Swift's /RETN/": (
        ledger(),
        mt(PAID, "C620,00S103NONREF//B2|/RETN/59/AC01//MREF/RE-2025-0731"),
    ),
    "ABN's /RTYP/": (
        RECEIPT,
        mt(
            COLLECTED,
            "D640,00N245NONREF//B2|/RTYP/SEPA Incasso niet uitgevoerd/MARF/M1/EREF/RE-2025-0731",
        ),
    ),
    "the reference in capitals on the return": (
        ledger(reference="Miete-2025-03"),
        mt("D640,00NTRFMiete-2025-03//B1", "C640,00NRTINONREF//B2|RETOURE MIETE-2025-03"),
    ),
    "most of a small payment is lost in fees": (
        ledger("-40.00"),
        mt("D40,00NTRFRE-2025-0731//B1", "C12,00NRTIRE-2025-0731//B2"),
    ),
    "RC with a fee": (RECEIPT, mt(COLLECTED, "RC643,00NDDTRE-2025-0731//B2")),
    "camt's RPCR": (ledger(), camt(xml_entry(), xml_entry(side="CRDT", code="RPCR"))),
    "a German code in camt": (
        ledger(),
        camt(xml_entry(), proprietary(xml_entry(side="CRDT"), "NTRF+159+9310")),
    ),
    "camt's additional text": (
        ledger(),
        camt(
            xml_entry(),
            xml_entry(
                side="CRDT",
                amount="630.00",
                after="<AddtlNtryInf>Retoure SEPA Überweisung</AddtlNtryInf>",
            ),
        ),
    ),
    "a return under a fee's code": (
        RECEIPT,
        camt(
            xml_entry(side="CRDT"),
            xml_entry("<RtrInf><Rsn><Cd>AM04</Cd></Rsn></RtrInf>", amount="643.00", code="CHRG"),
        ),
    ),
}

MISDIRECTED = {
    "ING's /CNTP/": (ledger(account=NL), mt(PAID + f"|/CNTP/{NL_OTHER}/TUVBNL2A/Noord BV/EDAM/")),
    "Rabobank's /ACCW/": (
        ledger(account=NL),
        mt(PAID + f"|/BENM//NAME/Noord BV/ACCW/{NL_OTHER},TUVBNL2A"),
    ),
    "a number on the second line": (
        ledger(account="417263549"),
        mt("D640,00N102RE-2025-0731\n0902817364"),
    ),
    "an IBAN in the reference's place": (
        ledger(account=NL),
        mt(f"D640,00NOVB{NL_OTHER}\nnoord bv|{NL_OTHER} noord bv\nRE-2025-0731"),
    ),
    "an IBAN in groups in free text": (
        ledger(account=FR),
        mt(PAID + "|VIREMENT VERS " + " ".join(re.findall(".{1,4}", FR_OTHER))),
    ),
    "a Polish number without its country": (
        ledger(account=PL),
        mt(PAID + f"|020^00PRZELEW^20FV 12^27HURTOWNIA SOSNA^38{PL_OTHER[2:]}"),
    ),
    "a Polish number in ~29": (
        ledger(account=PL),
        mt(PAID + f"|020~00VE02~20FV 12~29{PL_OTHER[2:]}~3011408888~310000000987654321~32SOSNA"),
    ),
    "the French /NBE/": (
        ledger(party="Menuiserie Garnier"),
        mt(PAID + "|/NBE/TRANSPORTS ROUX/LCC/FACT"),
    ),
    "a French bank's POUR:": (
        ledger(party="Menuiserie Garnier"),
        mt(
            PAID
            + "|000001 VIR EUROPEEN EMIS NET\nPOUR: TRANSPORTS ROUX\nREF: 55071\nMOTIF: FACTURE"
        ),
    ),
    "a payee as address lines": (
        ledger(party="Imkerei Fehn"),
        camt(xml_entry(parties(f"<Cdtr><PstlAdr>{ADDRESS}</PstlAdr></Cdtr>"))),
    ),
    "only an ultimate creditor": (
        ledger(party="Imkerei Fehn"),
        camt(xml_entry(parties(party("UltmtCdtr", "Autohaus Brandt")))),
    ),
    "the supplier as ultimate party, and another account": (
        ledger(party="Imkerei Fehn", account=DE),
        camt(
            xml_entry(
                parties(
                    party("Cdtr", "Nord Factoring", DE_OTHER), party("UltmtCdtr", "Imkerei Fehn")
                )
            )
        ),
    ),
    "the payee as the debtor": (
        ledger(account=DE),
        camt(xml_entry(parties(party("Dbtr", "Fehn", DE_OTHER), party("Cdtr", "We", OWN)))),
    ),
}

# No rule can decide these. Each has a part of its warning.
DOUBTFUL = {
    "a national number that is not in the IBAN": (
        ledger(account=DE),
        mt(PAID + "|020?00UEBERWEISUNG?3060088802?3187654321?32Imkerei Fehn"),
        "no form of the ledger's",
    ),
    "an IBAN in the purpose": (
        ledger(account=DE),
        mt(
            PAID
            + f"|116?00UEBERWEISUNG?20Honig IBAN: {DE_OTHER[:15]}?21{DE_OTHER[15:]}?32Imkerei Fehn"
        ),
        "may be the account paid",
    ),
    "a number that leads the text": (
        ledger(account="417263549"),
        mt(PAID + "|90.28.17.364 NOORD BV"),
        "may be the account paid",
    ),
    "a Czech number in the purpose": (
        ledger(account="1234567899/0800"),
        mt(PAID + "|111?00Novak sro?20000000-9876543211/0100?21VS:2025"),
        "may be the account paid",
    ),
    "an unknown code": (
        ledger(party="Noord BV"),
        mt(PAID + "|/EREF/E1/CPTYNM/Zuid Holding/REMI/Bomen"),
        "'/CPTYNM/' in field 86 is unknown",
    ),
    "a payee in plain words": (
        ledger(party="Menuiserie Garnier"),
        mt(PAID + "|Recipient: Transports Roux"),
        "'Recipient:' in field 86 is unknown",
    ),
    "a pending return": (
        ledger(),
        camt(xml_entry(), xml_entry(side="CRDT", code="RRTN", status="PDNG")),
        "pending",
    ),
    "a fee of the payment's size": (
        RECEIPT,
        mt(COLLECTED, "D643,00NCHGRE-2025-0731//B2"),
        "large enough",
    ),
}
