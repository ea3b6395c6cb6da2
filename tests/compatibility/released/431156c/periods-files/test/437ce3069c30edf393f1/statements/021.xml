<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA4925273299</MsgId><CreDtTm>2025-08-29T18:19:38+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA4925273299-1</Id><ElctrncSeqNb>167</ElctrncSeqNb><CreDtTm>2025-08-29T18:19:38+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1362243.56</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-29</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1361605.11</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-29</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">879.71</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-29</Dt></BookgDt><ValDt><Dt>2025-08-29</Dt></ValDt><AcctSvcrRef>FT08290300</AcctSvcrRef><BkTxCd><Domn><Cd>ACMT</Cd><Fmly><Cd>MDOP</Cd><SubFmlyCd>CHRG</SubFmlyCd></Fmly></Domn></BkTxCd><AddtlNtryInf>ACCOUNT MAINTENANCE FEE</AddtlNtryInf></Ntry>
<Ntry><Amt Ccy="USD">241.26</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-29</Dt></BookgDt><ValDt><Dt>2025-08-29</Dt></ValDt><AcctSvcrRef>FT08290333</AcctSvcrRef><BkTxCd><Domn><Cd>ACMT</Cd><Fmly><Cd>MCOP</Cd><SubFmlyCd>INTR</SubFmlyCd></Fmly></Domn></BkTxCd><AddtlNtryInf>CREDIT INTEREST</AddtlNtryInf></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
