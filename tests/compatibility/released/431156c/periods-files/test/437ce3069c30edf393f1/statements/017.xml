<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">
<BkToCstmrStmt>
<GrpHdr><MsgId>PLAA9818725199</MsgId><CreDtTm>2025-08-25T18:09:44+00:00</CreDtTm></GrpHdr>
<Stmt><Id>PLAA9818725199-1</Id><ElctrncSeqNb>163</ElctrncSeqNb><CreDtTm>2025-08-25T18:09:44+00:00</CreDtTm>
<Acct><Id><Othr><Id>903455248889</Id></Othr></Id><Ccy>USD</Ccy><Svcr><FinInstnId><BICFI>PLAAUSD0</BICFI></FinInstnId></Svcr></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1283538.23</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-25</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="USD">1299326.73</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-08-25</Dt></Dt></Bal>
<Ntry><Amt Ccy="USD">15788.50</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>2025-08-25</Dt></BookgDt><ValDt><Dt>2025-08-22</Dt></ValDt><AcctSvcrRef>FT08250465</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>RCDT</Cd><SubFmlyCd>XBCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><InstrId>FT100842662</InstrId></Refs><Amt Ccy="USD">15788.50</Amt><CdtDbtInd>CRDT</CdtDbtInd><Chrgs><Rcrd><Amt Ccy="USD">14.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><ChrgInclInd>true</ChrgInclInd></Rcrd></Chrgs><RltdPties><Dbtr><Pty><Nm>KRISTOFFERSSON &amp; RYDÉN AKTIEBOLAG</Nm></Pty></Dbtr></RltdPties><RltdAgts><DbtrAgt><FinInstnId><BICFI>PALTSES0</BICFI></FinInstnId></DbtrAgt></RltdAgts><RmtInf><Ustrd>REF CP250013527</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
</Stmt>
</BkToCstmrStmt>
</Document>
