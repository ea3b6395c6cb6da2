"""Reads tables as people, banks and accounting systems save them.

`table.read_table` finds the header, keeps the rows that are records, and respells their values.
`ledgers` and `statements` turn its rows into the records that the rules judge.
"""
