<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT6436993745</MsgId><CreDtTm>2025-06-10T21:56:32+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT6436993745-1</Id><ElctrncSeqNb>111</ElctrncSeqNb><CreDtTm>2025-06-10T21:56:32+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1135473.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-10</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1164439.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-10</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">28966.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-10</Dt></BookgDt><ValDt><Dt>2025-06-10</Dt></ValDt><AcctSvcrRef>R2506100326</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>RCDT</Cd><SubFmlyCd>XBCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>ERP527065254</EndToEndId></Refs><Amt Ccy="USD">28966.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>Owen Machinery Inc</Nm></Pty></Dbtr><DbtrAcct><Id><Othr><Id>848496368</Id></Othr></Id></DbtrAcct></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>RUNKCAB0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>Payment of invoice INV-25-0446624</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
