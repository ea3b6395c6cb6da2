<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT1677892442</MsgId><CreDtTm>2025-06-27T20:11:33+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT1677892442-1</Id><ElctrncSeqNb>123</ElctrncSeqNb><CreDtTm>2025-06-27T20:11:33+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">372605.99</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-27</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">158446.97</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-27</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">214159.02</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-27</Dt></BookgDt><ValDt><Dt>2025-06-27</Dt></ValDt><AcctSvcrRef>R2506270158</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>ICDT</Cd><SubFmlyCd>DMCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>PV25-31645</EndToEndId></Refs><Amt Ccy="USD">214159.02</Amt><CdtDbtInd>DBIT</CdtDbtInd><RltdPties><Cdtr><Pty><Nm>Washington Bowers LLC</Nm></Pty></Cdtr><CdtrAcct><Id><Othr><Id>4210830728</Id></Othr></Id></CdtrAcct></RltdPties><RltdAgts><CdtrAgt><FinInstnId><BICFI>HEMSUSF0</BICFI></FinInstnId></CdtrAgt></RltdAgts><RmtInf><Ustrd>Your invoice INV885518 dated 30 MAY 25</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
