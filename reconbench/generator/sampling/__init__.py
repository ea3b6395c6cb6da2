"""Random streams, and the values that are drawn from them: amounts, banks, names and dates."""
