<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA3288696138</MsgId><CreDtTm>2025-08-22T19:29:17+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA3288696138-1</Id><ElctrncSeqNb>162</ElctrncSeqNb><CreDtTm>2025-08-22T19:29:17+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1283538.23</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-22</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1283538.23</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-22</Dt></Dt></Bal>
</Stmt>
</BkToCstmrStmt>
</Document>
