<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA3269972058</MsgId><CreDtTm>2025-08-20T20:28:52+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA3269972058-1</Id><ElctrncSeqNb>160</ElctrncSeqNb><CreDtTm>2025-08-20T20:28:52+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1283538.23</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-20</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1283538.23</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-20</Dt></Dt></Bal>
</Stmt>
</BkToCstmrStmt>
</Document>
