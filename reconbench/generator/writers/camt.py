"""camt.052, camt.053 and camt.054, in versions 02 and 08. They differ only in tags and balances."""

from functools import cache, partial
from typing import NamedTuple

from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers import iso
from reconbench.generator.writers.spelling import NameField
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Dialect,
    Entry,
    FieldShares,
    Printed,
    Statement,
    StatementFormat,
    Transaction,
    WrittenStatement,
)

# By whether it is a credit.
_DIRECTIONS = ("<CdtDbtInd>DBIT</CdtDbtInd>", "<CdtDbtInd>CRDT</CdtDbtInd>")


class _Message(NamedTuple):
    name: str
    root_tag: str
    report_tag: str
    # The codes of the balances before and after the entries, if it has any.
    balances: tuple[str, ...]
    # It is sent within five hours of this.
    earliest_hour: int = 17


def _write(message: _Message, v02: bool, draw: Draw, statement: Statement) -> WrittenStatement:
    account, day = statement.account, iso_day(statement.day)
    time = iso.timestamp(draw, statement.day, message.earliest_hour)
    created = f"<CreDtTm>{time}</CreDtTm>"
    number = f"{account.servicer[:4]}{draw.between(10**9, 10**10 - 1)}"
    sequence = f"<ElctrncSeqNb>{statement.number}</ElctrncSeqNb>" if statement.number else ""
    servicer = iso.agent("Svcr", account.servicer, "BIC" if v02 else "BICFI")
    parts = [
        f"<GrpHdr><MsgId>{number}</MsgId>{created}</GrpHdr>",
        f"<{message.report_tag}><Id>{number}-1</Id>{sequence}{created}",
        f"<Acct>{iso.account_id(account.number)}<Ccy>{account.currency.code}</Ccy>{servicer}</Acct>",
    ]
    if message.balances:
        for code, units in zip(
            message.balances, (statement.opening, statement.closing), strict=True
        ):
            parts.append(
                f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
                f"{iso.amount('Amt', abs(units), account.currency)}{_DIRECTIONS[units >= 0]}"
                f"<Dt><Dt>{day}</Dt></Dt></Bal>"
            )
    printed: list[Printed] = []
    for entry in statement.entries:
        parts.append(_entry(v02, account, day, entry, printed))
    parts.append(f"</{message.report_tag}>")
    header = None
    if account.app_header and not v02:
        header = iso.AppHeader(account.servicer, account.receiver, number, time)
    name = f"{message.name}.001.{'02' if v02 else '08'}"
    return WrittenStatement([iso.document(name, message.root_tag, parts, header)], printed)


def _entry(v02: bool, account: BankAccount, day: str, entry: Entry, printed: list[Printed]) -> str:
    """Return an `Ntry`, and add what it shows to `printed`."""
    payments, details, information = entry.transactions, "", ""
    currency = account.currency
    currency_code, count, first = currency.code, entry.batch_size, len(printed)
    if len(payments) > 1:
        count = len(payments)
        for at, payment in enumerate(payments, 1):
            if payment.amount is None:
                raise ValueError("a listed transaction needs its amount")
            line_id = f"{entry.servicer_reference}/{at}"
            shown = Printed(entry, payment, line_id, payment.amount, [], entry.value_date)
            details += _transaction(v02, account, payment, shown)
            printed.append(shown)
    else:
        shown = Printed(entry, None, entry.servicer_reference, entry.amount, [], entry.value_date)
        if payments:
            shown.transaction = payments[0]
            details = _transaction(v02, account, payments[0], shown)
            currency_code = shown.currency_code or currency_code
        if entry.information and not shown.narrative:
            words = account.spelling.xml_text(entry.information)
            shown.narrative = shown.remittance = words or None
            information = words and f"<AddtlNtryInf>{iso.escaped(words)}</AddtlNtryInf>"
        printed.append(shown)
    if entry.batch or count:
        batch = ""
        if entry.batch:
            batch = f"<PmtInfId>{entry.batch}</PmtInfId>"
            for shown in printed[first:]:
                shown.add_reference(entry.batch)
        if count:
            batch += f"<NbOfTxs>{count}</NbOfTxs>"
        details = f"<Btch>{batch}</Btch>{details}"
    if entry.pending:
        status = "<Sts>PDNG</Sts>" if v02 else "<Sts><Cd>PDNG</Cd></Sts>"
    else:
        status = "<Sts>BOOK</Sts>" if v02 else "<Sts><Cd>BOOK</Cd></Sts>"
        status += f"<BookgDt><Dt>{day}</Dt></BookgDt>"
    return (
        f'<Ntry><Amt Ccy="{currency_code}">{currency.text(entry.amount)}</Amt>'
        f"{_DIRECTIONS[entry.credit]}"
        f"{'<RvslInd>true</RvslInd>' if entry.code.type == 'reversal' else ''}{status}"
        f"<ValDt><Dt>{entry.value_date}</Dt></ValDt>"
        f"<AcctSvcrRef>{entry.servicer_reference}</AcctSvcrRef>"
        f"{_transaction_code(entry.code.iso)}"
        f"{details and f'<NtryDtls>{details}</NtryDtls>'}{information}</Ntry>"
    )


@cache
def _transaction_code(code: tuple[str, str, str]) -> str:
    domain, family, subfamily = code
    return (
        f"<BkTxCd><Domn><Cd>{domain}</Cd><Fmly><Cd>{family}</Cd>"
        f"<SubFmlyCd>{subfamily}</SubFmlyCd></Fmly></Domn></BkTxCd>"
    )


def _transaction(v02: bool, account: BankAccount, payment: Transaction, shown: Printed) -> str:
    """Return a `TxDtls`. Like the functions below, it notes in `shown` what it has printed."""
    text = (
        f"{_references(v02, payment, shown)}{_amounts(v02, account, payment, shown)}"
        f"{_other_party(v02, account, payment, shown)}"
    )
    if payment.remittance and (words := account.spelling.xml_text(payment.remittance)):
        shown.narrative = shown.remittance = words
        text += f"<RmtInf><Ustrd>{iso.escaped(words)}</Ustrd></RmtInf>"
    if payment.return_reason:
        text += f"<RtrInf><Rsn><Cd>{payment.return_reason}</Cd></Rsn></RtrInf>"
    return text and f"<TxDtls>{text}</TxDtls>"


def _references(v02: bool, payment: Transaction, shown: Printed) -> str:
    text, references = "", shown.references
    if payment.reference:
        text = f"<InstrId>{payment.reference}</InstrId>"
        references.append(payment.reference)
    if payment.end_to_end:
        text += f"<EndToEndId>{payment.end_to_end}</EndToEndId>"
        if payment.end_to_end not in (NOT_PROVIDED, payment.reference):
            references.append(payment.end_to_end)
    if payment.uetr and not v02:
        text += f"<UETR>{payment.uetr}</UETR>"
        references.append(payment.uetr)
    if payment.mandate:
        text += f"<MndtId>{shown.add_reference(payment.mandate)}</MndtId>"
    if payment.cheque:
        text += f"<ChqNb>{shown.add_reference(payment.cheque)}</ChqNb>"
    return text and f"<Refs>{text}</Refs>"


def _amounts(v02: bool, account: BankAccount, payment: Transaction, shown: Printed) -> str:
    if payment.amount is None:
        return ""
    own = account.currency
    shown.currency_code = payment.currency_code
    figure = own.text(payment.amount)
    amount = f'<Amt Ccy="{payment.currency_code or own.code}">{figure}</Amt>'
    instructed = ""
    if payment.conversion and account.shows_conversions:
        units, foreign, rate = payment.conversion
        shown.original, shown.rate = (units, foreign), rate
        figure = payment.impossible_original or foreign.text(units)
        instructed = (
            f'<InstdAmt><Amt Ccy="{foreign.code}">{figure}</Amt>'
            f"<CcyXchg><SrcCcy>{foreign.code}</SrcCcy><TrgtCcy>{own.code}</TrgtCcy>"
            f"<UnitCcy>{own.code if rate.divides else foreign.code}</UnitCcy>"
            f"<XchgRate>{rate.text()}</XchgRate></CcyXchg></InstdAmt>"
        )
    if v02:
        return f"<AmtDtls>{instructed}<TxAmt>{amount}</TxAmt></AmtDtls>"
    text = amount + _DIRECTIONS[shown.entry.credit]
    if instructed:
        text += f"<AmtDtls>{instructed}</AmtDtls>"
    if declared := payment.included_charges or payment.separate_charges:
        shown.included_charges = payment.included_charges
        included = "true" if payment.included_charges else "false"
        figure = payment.impossible_charges or own.text(declared)
        text += (
            f'<Chrgs><Rcrd><Amt Ccy="{own.code}">{figure}</Amt>{_DIRECTIONS[False]}'
            f"<ChrgInclInd>{included}</ChrgInclInd></Rcrd></Chrgs>"
        )
    return text


def _other_party(v02: bool, account: BankAccount, payment: Transaction, shown: Printed) -> str:
    role, text = "Cdtr" if shown.entry.outgoing else "Dbtr", ""
    if payment.party:
        shown.party = account.spelling.name(payment.party)
        name = f"<Nm>{iso.escaped(shown.party)}</Nm>"
        text = f"<{role}>{name}</{role}>" if v02 else f"<{role}><Pty>{name}</Pty></{role}>"
    if payment.party_account:
        shown.party_account = payment.party_account
        text += f"<{role}Acct>{iso.account_id(payment.party_account)}</{role}Acct>"
    text = text and f"<RltdPties>{text}</RltdPties>"
    if payment.party_bank:
        shown.party_bank = payment.party_bank
        bank = iso.agent(f"{role}Agt", payment.party_bank, "BIC" if v02 else "BICFI")
        text += f"<RltdAgts>{bank}</RltdAgts>"
    return text


def _version_02(message: _Message) -> Dialect:
    return Dialect(
        "02",
        partial(_write, message, True),
        NameField((35, 70, 140), accents=True, ampersand=True),
        FieldShares(name=95, account=80, bank=85, conversion=70),
        lists_batches=True,
        is_retail=True,
    )


def _version_08(message: _Message) -> Dialect:
    return Dialect(
        "08",
        partial(_write, message, False),
        NameField((35, 140, 140), accents=True, ampersand=True),
        FieldShares(name=95, account=85, bank=90, conversion=75),
        has_uetr=True,
        declares_charges=True,
        lists_batches=True,
    )


_INTRADAY_REPORT = _Message("camt.052", "BkToCstmrAcctRpt", "Rpt", ("OPBD", "ITBD"), 11)
_STATEMENT = _Message("camt.053", "BkToCstmrStmt", "Stmt", ("OPBD", "CLBD"))
_NOTIFICATION = _Message("camt.054", "BkToCstmrDbtCdtNtfctn", "Ntfctn", ())

CAMT_052 = StatementFormat(
    "camt.052", (_version_08(_INTRADAY_REPORT),), has_pending=True, has_entry_currency=True
)
CAMT_053 = StatementFormat(
    "camt.053",
    (_version_02(_STATEMENT), _version_08(_STATEMENT)),
    has_pending=True,
    is_final=True,
    has_entry_currency=True,
)
CAMT_054 = StatementFormat(
    "camt.054",
    (_version_08(_NOTIFICATION), _version_02(_NOTIFICATION)),
    has_balances=False,
    has_pending=True,
    has_entry_currency=True,
)
