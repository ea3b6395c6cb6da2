<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT6900283522</MsgId><CreDtTm>2025-06-25T19:53:16+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT6900283522-1</Id><ElctrncSeqNb>121</ElctrncSeqNb><CreDtTm>2025-06-25T19:53:16+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">457528.46</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-25</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">372605.99</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-25</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">84922.47</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-25</Dt></BookgDt><ValDt><Dt>2025-06-25</Dt></ValDt><AcctSvcrRef>R2506250080</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>DMCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>PV25-31627</EndToEndId></Refs><Amt Ccy="USD">84922.47</Amt><CdtDbtInd>DBIT</CdtDbtInd><RltdPties><Cdtr><Pty><Nm>Washington Bowers LLC</Nm></Pty></Cdtr><CdtrAcct><Id><Othr><Id>4210830728</Id></Othr></Id></CdtrAcct></RltdPties><RltdAgts><CdtrAgt><FinInstnId><BICFI>HEMSUSF0</BICFI></FinInstnId></CdtrAgt></RltdAgts><RmtInf><Ustrd>Inv no. INV885451 acct 977847</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
