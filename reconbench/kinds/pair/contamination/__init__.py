"""The contamination check for pair tasks, which are also searched for by their one payment."""

from reconbench.kinds.pair.contamination.search import ParsedPair

PARSER = ParsedPair
