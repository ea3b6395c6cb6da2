<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA9786806801</MsgId><CreDtTm>2025-08-27T17:04:29+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA9786806801-1</Id><ElctrncSeqNb>165</ElctrncSeqNb><CreDtTm>2025-08-27T17:04:29+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1299326.73</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-27</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1362243.56</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-27</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">62916.83</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-27</Dt></BookgDt><ValDt><Dt>2025-08-27</Dt></ValDt><AcctSvcrRef>FT08270448</AcctSvcrRef><BkTxCd><Domn><Cd>FORX</Cd><Fmly><Cd>SPOT</Cd><SubFmlyCd>OTHR</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><InstrId>S356338723</InstrId></Refs><Amt Ccy="USD">62916.83</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>NASER INVESTMENT BANK AG</Nm></Pty></Dbtr></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>RIVTDEF0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>FX-72237</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
