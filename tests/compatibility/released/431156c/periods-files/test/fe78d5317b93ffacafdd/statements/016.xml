<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT4846352551</MsgId><CreDtTm>2025-06-24T18:09:28+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT4846352551-1</Id><ElctrncSeqNb>120</ElctrncSeqNb><CreDtTm>2025-06-24T18:09:28+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">984439.15</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-24</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">457528.46</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-24</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">8389.56</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-24</Dt></BookgDt><ValDt><Dt>2025-06-24</Dt></ValDt><AcctSvcrRef>R2506240281</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>SALA</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><Btch><PmtInfId>PR25-00412380</PmtInfId><NbOfTxs>4</NbOfTxs></Btch></NtryDtls><AddtlNtryInf>Salaries 06/2025</AddtlNtryInf></Ntry>
<Ntry><Amt Ccy="USD">518521.13</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-24</Dt></BookgDt><ValDt><Dt>2025-06-24</Dt></ValDt><AcctSvcrRef>R2506240317</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>DMCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>PV25-31623</EndToEndId></Refs><Amt Ccy="USD">518521.13</Amt><CdtDbtInd>DBIT</CdtDbtInd><RltdPties><Cdtr><Pty><Nm>Washington Bowers LLC</Nm></Pty></Cdtr><CdtrAcct><Id><Othr><Id>4210830728</Id></Othr></Id></CdtrAcct></RltdPties><RltdAgts><CdtrAgt><FinInstnId><BICFI>HEMSUSF0</BICFI></FinInstnId></CdtrAgt></RltdAgts><RmtInf><Ustrd>Ref INV884201</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
