"""What the camt formats share, in versions 02 and 08: all but their names and balances."""

from functools import cache, partial
from typing import NamedTuple

from reconbench.generator.sampling.calendars import iso_day
from reconbench.generator.sampling.draw import Draw
from reconbench.generator.writers import iso
from reconbench.generator.writers.spelling import NameField, spelled
from reconbench.generator.writers.statement import (
    NOT_PROVIDED,
    BankAccount,
    Dialect,
    Entry,
    Printed,
    Shown,
    Statement,
    StatementFormat,
    Transaction,
    WrittenStatement,
)

_DIRECTIONS = ("<CdtDbtInd>DBIT</CdtDbtInd>", "<CdtDbtInd>CRDT</CdtDbtInd>")


class CamtMessage(NamedTuple):
    name: str
    root: str
    report: str
    # The codes of the balances before and after the entries, if it has any.
    balances: tuple[str, ...]
    # It is sent within five hours of this.
    earliest_hour: int = 17


def version_02(message: CamtMessage) -> Dialect:
    return Dialect(
        "02",
        partial(_write, message, True),
        NameField((35, 70, 140), accents=True, ampersand=True),
        Shown(name=95, account=80, bank=85, conversion=70),
        lists_batches=True,
        is_retail=True,
    )


def version_08(message: CamtMessage) -> Dialect:
    return Dialect(
        "08",
        partial(_write, message, False),
        NameField((35, 140, 140), accents=True, ampersand=True),
        Shown(name=95, account=85, bank=90, conversion=75),
        has_uetr=True,
        declares_charges=True,
        lists_batches=True,
    )


@cache
def _transaction_code(code: tuple[str, str, str]) -> str:
    domain, family, subfamily = code
    return (
        f"<BkTxCd><Domn><Cd>{domain}</Cd><Fmly><Cd>{family}</Cd>"
        f"<SubFmlyCd>{subfamily}</SubFmlyCd></Fmly></Domn></BkTxCd>"
    )


def _references(old: bool, payment: Transaction, shown: Printed) -> str:
    text, references = "", shown.references
    if payment.reference:
        text = f"<InstrId>{payment.reference}</InstrId>"
        references.append(payment.reference)
    if payment.end_to_end:
        text += f"<EndToEndId>{payment.end_to_end}</EndToEndId>"
        if payment.end_to_end != NOT_PROVIDED:
            shown.refer(payment.end_to_end)
    if payment.uetr and not old:
        text += f"<UETR>{payment.uetr}</UETR>"
        references.append(payment.uetr)
    if payment.mandate:
        text += f"<MndtId>{shown.refer(payment.mandate)}</MndtId>"
    if payment.cheque:
        text += f"<ChqNb>{shown.refer(payment.cheque)}</ChqNb>"
    return text and f"<Refs>{text}</Refs>"


def _amounts(old: bool, account: BankAccount, payment: Transaction, shown: Printed) -> str:
    if payment.amount is None:
        return ""
    shown.currency_code = payment.currency_code
    amount = iso.amount("Amt", payment.amount, account.currency, payment.currency_code)
    instructed = ""
    if payment.conversion and account.shows_conversions:
        units, foreign, rate = payment.conversion
        shown.original, shown.rate, own = (units, foreign), rate, account.currency.code
        instructed = iso.amount("Amt", units, foreign)
        if payment.impossible_original:
            instructed = iso.impossible_amount("Amt", payment.impossible_original, foreign)
        instructed = (
            f"<InstdAmt>{instructed}"
            f"<CcyXchg><SrcCcy>{foreign.code}</SrcCcy><TrgtCcy>{own}</TrgtCcy>"
            f"<UnitCcy>{own if rate.divides else foreign.code}</UnitCcy>"
            f"<XchgRate>{rate.text()}</XchgRate></CcyXchg></InstdAmt>"
        )
    if old:
        return f"<AmtDtls>{instructed}<TxAmt>{amount}</TxAmt></AmtDtls>"
    text = amount + _DIRECTIONS[shown.entry.credit]
    if instructed:
        text += f"<AmtDtls>{instructed}</AmtDtls>"
    if declared := payment.included_charges or payment.separate_charges:
        shown.included_charges = payment.included_charges
        included = "true" if payment.included_charges else "false"
        charges = iso.amount("Amt", declared, account.currency)
        if payment.impossible_charges:
            charges = iso.impossible_amount("Amt", payment.impossible_charges, account.currency)
        text += (
            f"<Chrgs><Rcrd>{charges}{_DIRECTIONS[False]}"
            f"<ChrgInclInd>{included}</ChrgInclInd></Rcrd></Chrgs>"
        )
    return text


def _other_party(old: bool, account: BankAccount, payment: Transaction, shown: Printed) -> str:
    role, text = "Cdtr" if shown.entry.outgoing else "Dbtr", ""
    if payment.party:
        shown.party = account.spelling.fitted(payment.party)
        name = f"<Nm>{iso.escaped(shown.party)}</Nm>"
        text = f"<{role}>{name}</{role}>" if old else f"<{role}><Pty>{name}</Pty></{role}>"
    if payment.party_account:
        shown.party_account = payment.party_account
        text += f"<{role}Acct>{iso.account_id(payment.party_account)}</{role}Acct>"
    text = text and f"<RltdPties>{text}</RltdPties>"
    if payment.party_bank:
        shown.party_bank = payment.party_bank
        bank = iso.agent(f"{role}Agt", payment.party_bank, "BIC" if old else "BICFI")
        text += f"<RltdAgts>{bank}</RltdAgts>"
    return text


def _transaction(old: bool, account: BankAccount, payment: Transaction, shown: Printed) -> str:
    text = (
        f"{_references(old, payment, shown)}{_amounts(old, account, payment, shown)}"
        f"{_other_party(old, account, payment, shown)}"
    )
    remittance = ""
    if payment.remittance and (words := spelled(payment.remittance, account.spelling, fin=False)):
        shown.narrative = shown.remittance = words
        remittance = f"<Ustrd>{iso.escaped(words)}</Ustrd>"
    if payment.creditor_reference:
        shown.refer(payment.creditor_reference)
        remittance += (
            "<Strd><CdtrRefInf><Tp><CdOrPrtry><Cd>SCOR</Cd></CdOrPrtry></Tp>"
            f"<Ref>{payment.creditor_reference}</Ref></CdtrRefInf></Strd>"
        )
    if remittance:
        text += f"<RmtInf>{remittance}</RmtInf>"
    if payment.return_reason:
        text += f"<RtrInf><Rsn><Cd>{payment.return_reason}</Cd></Rsn></RtrInf>"
    return text and f"<TxDtls>{text}</TxDtls>"


def _entry(old: bool, account: BankAccount, day: str, entry: Entry, printed: list[Printed]) -> str:
    payments, details, information, currency_code = entry.transactions, "", "", ""
    if len(payments) > 1:
        lines = []
        for at, payment in enumerate(payments, 1):
            if payment.amount is None:
                raise ValueError("a listed transaction needs its amount")
            shown = Printed(
                entry,
                payment,
                f"{entry.servicer_reference}/{at}",
                payment.amount,
                [],
                entry.value_date,
            )
            details += _transaction(old, account, payment, shown)
            lines.append(shown)
    else:
        shown = Printed(entry, None, entry.servicer_reference, entry.amount, [], entry.value_date)
        if payments:
            shown.transaction = payments[0]
            details = _transaction(old, account, payments[0], shown)
        if entry.information and not shown.narrative:
            words = spelled(entry.information, account.spelling, fin=False)
            shown.narrative = shown.remittance = words or None
            information = words and f"<AddtlNtryInf>{iso.escaped(words)}</AddtlNtryInf>"
        lines, currency_code = [shown], shown.currency_code
    batch = entry.batch and f"<PmtInfId>{entry.batch}</PmtInfId>"
    if count := len(payments) if len(payments) > 1 else entry.batch_size:
        batch += f"<NbOfTxs>{count}</NbOfTxs>"
    if batch:
        details = f"<Btch>{batch}</Btch>{details}"
        if entry.batch:
            for shown in lines:
                shown.refer(entry.batch)
    printed += lines
    status = "PDNG" if entry.pending else "BOOK"
    return (
        f"<Ntry>{iso.amount('Amt', entry.amount, account.currency, currency_code)}"
        f"{_DIRECTIONS[entry.credit]}"
        f"{'<RvslInd>true</RvslInd>' if entry.code.type == 'reversal' else ''}"
        f"<Sts>{status if old else f'<Cd>{status}</Cd>'}</Sts>"
        f"{'' if entry.pending else f'<BookgDt><Dt>{day}</Dt></BookgDt>'}"
        f"<ValDt><Dt>{entry.value_date}</Dt></ValDt>"
        f"<AcctSvcrRef>{entry.servicer_reference}</AcctSvcrRef>"
        f"{_transaction_code(entry.code.iso)}"
        f"{details and f'<NtryDtls>{details}</NtryDtls>'}{information}</Ntry>"
    )


def _write(message: CamtMessage, old: bool, draw: Draw, statement: Statement) -> WrittenStatement:
    """`old` is version 02."""
    account, day = statement.account, iso_day(statement.day)
    time = iso.timestamp(draw, statement.day, message.earliest_hour)
    created = f"<CreDtTm>{time}</CreDtTm>"
    number = f"{account.servicer[:4]}{draw.between(10**9, 10**10 - 1)}"
    sequence = (
        "" if statement.number is None else f"<ElctrncSeqNb>{statement.number}</ElctrncSeqNb>"
    )
    servicer = iso.agent("Svcr", account.servicer, "BIC" if old else "BICFI")
    parts = [
        f"<GrpHdr><MsgId>{number}</MsgId>{created}</GrpHdr>",
        f"<{message.report}><Id>{number}-1</Id>{sequence}{created}",
        f"<Acct>{iso.account_id(account.number)}<Ccy>{account.currency.code}</Ccy>{servicer}</Acct>",
    ]
    for code, units in zip(message.balances, (statement.opening, statement.closing), strict=False):
        parts.append(
            f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
            f"{iso.amount('Amt', abs(units), account.currency)}{_DIRECTIONS[units >= 0]}"
            f"<Dt><Dt>{day}</Dt></Dt></Bal>"
        )
    printed: list[Printed] = []
    parts += [_entry(old, account, day, entry, printed) for entry in statement.entries]
    parts.append(f"</{message.report}>")
    name = f"{message.name}.001.{'02' if old else '08'}"
    header = None
    if account.app_header and not old:
        header = iso.AppHeader(account.servicer, account.receiver, number, time)
    return WrittenStatement([iso.document(name, message.root, parts, header)], printed)


_STATEMENT = CamtMessage("camt.053", "BkToCstmrStmt", "Stmt", balances=("OPBD", "CLBD"))
_NOTIFICATION = CamtMessage("camt.054", "BkToCstmrDbtCdtNtfctn", "Ntfctn", balances=())
_INTRADAY_REPORT = CamtMessage(
    "camt.052", "BkToCstmrAcctRpt", "Rpt", balances=("OPBD", "ITBD"), earliest_hour=11
)

CAMT_052 = StatementFormat(
    "camt.052", (version_08(_INTRADAY_REPORT),), has_pending=True, has_entry_currency=True
)
CAMT_053 = StatementFormat(
    "camt.053",
    (version_02(_STATEMENT), version_08(_STATEMENT)),
    has_pending=True,
    is_final=True,
    has_entry_currency=True,
)
CAMT_054 = StatementFormat(
    "camt.054",
    (version_08(_NOTIFICATION), version_02(_NOTIFICATION)),
    has_balances=False,
    has_pending=True,
    has_entry_currency=True,
)
