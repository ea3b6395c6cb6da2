<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>LUMT8367118111</MsgId><CreDtTm>2025-06-02T18:13:00+00:00</CreDtTm></GrpHdr>
<Stmt><Id>LUMT8367118111-1</Id><ElctrncSeqNb>105</ElctrncSeqNb><CreDtTm>2025-06-02T18:13:00+00:00</CreDtTm>
<Acct><Id><Othr><Id>7511518025</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>LUMTUSF0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1077752.09</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-02</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1077738.82</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-06-02</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">13.27</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-06-02</Dt></BookgDt><ValDt><Dt>2025-06-02</Dt></ValDt><AcctSvcrRef>R2506020043</AcctSvcrRef><BkTxCd><Domn><Cd>ACMT</Cd><Fmly><Cd>MDOP</Cd><SubFmlyCd>CHRG</SubFmlyCd></Fmly></Domn></BkTxCd><AddtlNtryInf>Account maintenance fee</AddtlNtryInf></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
