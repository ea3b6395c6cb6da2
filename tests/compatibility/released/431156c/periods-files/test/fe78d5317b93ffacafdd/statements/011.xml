<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT2740511267</MsgId><CreDtTm>2025-06-16T20:41:45+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT2740511267-1</Id><ElctrncSeqNb>115</ElctrncSeqNb><CreDtTm>2025-06-16T20:41:45+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1164439.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-16</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1164439.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-16</Dt></Dt></Bal>
</Stmt>
</BkToCstmrStmt>
</Document>
