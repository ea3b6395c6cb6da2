"""Label one ledger record against a statement. docs/rules.md is the specification.

fields.py reads the texts, postings.py finds the entries that count, and rules.py applies the rules
to them. The other modules say why: by position in the text, by clause, and in a rationale.
"""
