<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT8920564814</MsgId><CreDtTm>2025-06-23T21:11:22+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT8920564814-1</Id><ElctrncSeqNb>119</ElctrncSeqNb><CreDtTm>2025-06-23T21:11:22+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1164439.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-23</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">984439.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-23</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">180000.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-23</Dt></BookgDt><ValDt><Dt>2025-06-23</Dt></ValDt><AcctSvcrRef>R2506230030</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>DMCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>PV25-31614</EndToEndId></Refs><Amt Ccy="USD">180000.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><RltdPties><Cdtr><Pty><Nm>Wilcox Plastics Corporation</Nm></Pty></Cdtr><CdtrAcct><Id><Othr><Id>505248296</Id></Othr></Id></CdtrAcct></RltdPties><RltdAgts><CdtrAgt><FinInstnId><BICFI>LUMKUSM0</BICFI></FinInstnId></CdtrAgt></RltdAgts><RmtInf><Ustrd>Remittance advice follows</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
