"""Small messages for the tests, written from the standards. Every name and number is invented."""

from reconbench.verifier import judge, read_fields

POLICY = {
    "amount_tolerance": "0.05",
    "fx_tolerance": "0.001",
    "weekend": ["SAT", "SUN"],
    "closed_days": ["2025-05-01"],
}
IBAN = "DE89370400440532013000"
OTHER_IBAN = "GB82WEST12345698765432"
UETR = "7a562c67-ca16-48ba-b074-65581be6f001"
HEADER = "reference,amount,currency,value_date,beneficiary,beneficiary_account,counterparty,fx_rate"


def row(**changes):
    cells = dict.fromkeys(HEADER.split(","), "")
    cells.update(reference="PAY1", amount="-100.00", currency="EUR", value_date="2025-03-11")
    return f"{HEADER}\n{','.join({**cells, **changes}.values())}\n"


def fin(kind, *fields, uetr=UETR):
    user = f"{{3:{{121:{uetr}}}}}" if uetr else ""
    blocks = f"{{1:F01ALFADEF0AXXX0000000000}}{{2:I{kind}BRAVUS30XXXXN}}{user}{{4:"
    return "\n".join([blocks, *fields, "-}"]).replace("\n", "\r\n")


def mt103(amounts=":32A:250311EUR100,00\n:33B:EUR100,00", payee=f":59:/{IBAN}\nNORDWIND AG"):
    parties = (":50K:/12345\nOUR COMPANY", ":57A:CHARDEM0", payee)
    return fin("103", ":20:PAY1", ":23B:CRED", amounts, *parties, ":71A:SHA")


MT202 = fin(
    "202", ":20:PAY1", ":21:DEAL7", ":32A:250311EUR100,00", ":57A:CHARDEM0", ":58A:DELTCHZ0"
)
MT300 = fin(
    "300",
    *(":15A:", ":20:PAY1", ":22A:NEWT", ":22C:ALFAF01085BRAV30", ":82A:ALFADEF0", ":87A:BRAVUS30"),
    *(":15B:", ":30T:20250307", ":30V:20250311", ":36:1,085"),
    *(":32B:USD108,50", ":57A:ECHOUS30", ":33B:EUR100,00", ":57A:CHARDEM0"),
    uetr=None,
)


def line(mark="D", amount="100,00", kind="NTRF", ref="PAY1", bank="B1", day="250311", text=None):
    entry = f":61:{day}{mark}{amount}{kind}{ref}" + (f"//{bank}" if bank else "")
    return entry if text is None else f"{entry}\n:86:{text}"


def mt940(*lines, currency="EUR", closing="900,00"):
    head = [":20:ST1", f":25:{IBAN}", ":28C:1/1", f":60F:C250310{currency}1000,00"]
    return "\n".join([*head, *lines, f":62F:C250311{currency}{closing}", "-"]) + "\n"


def transaction(ref="PAY1", amount=None, more="", currency="EUR"):
    own = f'<Amt Ccy="{currency}">{amount}</Amt>' if amount else ""
    return f"<TxDtls><Refs><EndToEndId>{ref}</EndToEndId></Refs>{own}{more}</TxDtls>"


def ntry(*details, amount="100.00", side="DBIT", status="BOOK", code="ESCT", bank="B1", **parts):
    day = parts.get("day", "<ValDt><Dt>2025-03-11</Dt></ValDt>")
    return (
        f'<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd>{parts.get("flag", "")}'
        f"<Sts><Cd>{status}</Cd></Sts>{day}<AcctSvcrRef>{bank}</AcctSvcrRef><BkTxCd><Domn>"
        f"<Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>{code}</SubFmlyCd></Fmly></Domn></BkTxCd>"
        f"{parts.get('charges', '')}<NtryDtls>{''.join(details or [transaction()])}</NtryDtls>"
        f"{parts.get('after', '')}</Ntry>"
    )


def camt(*entries):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.054.001.08"><BkToCstmrDbtCdtNtfctn>'
        "<GrpHdr><MsgId>M1</MsgId><CreDtTm>2025-03-11T18:00:00+00:00</CreDtTm></GrpHdr>\n"
        f"<Ntfctn><Id>N1</Id><Acct><Id><IBAN>{IBAN}</IBAN></Id><Ccy>EUR</Ccy></Acct>\n"
        + "\n".join(entries)
        + "\n</Ntfctn></BkToCstmrDbtCdtNtfctn></Document>\n"
    )


def charges(amount, included="true"):
    flag = f"<ChrgInclInd>{included}</ChrgInclInd>"
    return f'<Chrgs><Rcrd><Amt Ccy="EUR">{amount}</Amt>{flag}</Rcrd></Chrgs>'


def fired(ledger, statement):
    return judge(read_fields(ledger, statement), POLICY).fired


def saved(folder, content, name="file"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
    return path
