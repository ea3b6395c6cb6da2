<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT5448817442</MsgId><CreDtTm>2025-06-09T20:41:40+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT5448817442-1</Id><ElctrncSeqNb>110</ElctrncSeqNb><CreDtTm>2025-06-09T20:41:40+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1077738.82</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-09</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1135473.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-09</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">57734.33</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-09</Dt></BookgDt><ValDt><Dt>2025-06-09</Dt></ValDt><AcctSvcrRef>R2506090379</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>RCDT</Cd><SubFmlyCd>DMCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>PMT-281136060</EndToEndId></Refs><Amt Ccy="USD">57734.33</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>Butler Logistics Corporation</Nm></Pty></Dbtr><DbtrAcct><Id><Othr><Id>756249968</Id></Othr></Id></DbtrAcct></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>SOLIUSD0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>Ref INV-25-0446603</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
