<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA6815591878</MsgId><CreDtTm>2025-08-13T21:11:47+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA6815591878-1</Id><ElctrncSeqNb>155</ElctrncSeqNb><CreDtTm>2025-08-13T21:11:47+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">102938.92</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-13</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">458529.16</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-13</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">306590.24</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-13</Dt></BookgDt><ValDt><Dt>2025-08-13</Dt></ValDt><AcctSvcrRef>FT08130309</AcctSvcrRef><BkTxCd><Domn><Cd>FORX</Cd><Fmly><Cd>SPOT</Cd><SubFmlyCd>OTHR</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Amt Ccy="USD">306590.24</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>CHITTOLINI MARKETS SPA</Nm></Pty></Dbtr></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>SOLOITZ0</BICFI></FinInstnId></DbtrAgt></RltdAgts></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="USD">24500.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-13</Dt></BookgDt><ValDt><Dt>2025-08-13</Dt></ValDt><AcctSvcrRef>FT08130314</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>RCDT</Cd><SubFmlyCd>FICT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><InstrId>IB345789125</InstrId></Refs><Amt Ccy="USD">24500.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>TORRES COMMERCIAL BANK INC.</Nm></Pty></Dbtr></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>GILICAH0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>YOUR REF FT250040173</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="USD">24500.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-13</Dt></BookgDt><ValDt><Dt>2025-08-12</Dt></ValDt><AcctSvcrRef>FT08130335</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>RCDT</Cd><SubFmlyCd>FICT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Amt Ccy="USD">24500.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>TORRES COMMERCIAL BANK INC.</Nm></Pty></Dbtr></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>GILICAH0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>COVER FT250040173</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
