"""Learn how each party pays from a period's settled groups. docs/habits.md is the specification.

    catalogue                   what all sorts of habit share
    precedents                  sort the settled groups by party
    payers, quotes, schedules   learn and apply one sort of habit each
    terms, terms_search         the catalogue of terms, and the search through it
    party                       one party's habits, each learned when it is first needed
    schedule_pass               give a party's lines the rows that are due
    history                     all the parties: what the passes ask
    sentences, doubts           say the habits in words, and what they leave in doubt

The package needs numpy, so it is imported only for a period that has a history.
"""
