<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA6832543091</MsgId><CreDtTm>2025-08-15T21:59:26+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA6832543091-1</Id><ElctrncSeqNb>157</ElctrncSeqNb><CreDtTm>2025-08-15T21:59:26+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">458529.16</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-15</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1283538.23</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-15</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">825009.07</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-15</Dt></BookgDt><ValDt><Dt>2025-08-15</Dt></ValDt><AcctSvcrRef>FT08150338</AcctSvcrRef><BkTxCd><Domn><Cd>FORX</Cd><Fmly><Cd>SPOT</Cd><SubFmlyCd>OTHR</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><InstrId>PAY87932852</InstrId></Refs><Amt Ccy="USD">825009.07</Amt><CdtDbtInd>CRDT</CdtDbtInd><RltdPties><Dbtr><Pty><Nm>NIGGLI INVESTMENT BANK SPA</Nm></Pty></Dbtr></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>GRAIITH0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>NET FX-72158 + FX-72135 + FX-72141 + FX-72140</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
