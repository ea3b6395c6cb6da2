"""Our prompts state every rule that decides an answer, and every code that must be read for it."""

import re
from collections import Counter

import pytest

import reconbench
from reconbench import clauses
from reconbench.prompts.prompt import load_prompt
from reconbench.registry import kind_named
from reconbench.task import FLAGS, REASONS
from reconbench.taxonomy import LABELS
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.clauses import CLAUSES
from reconbench.verifier.periods import read_period

PAIR, PERIOD = kind_named("pair"), kind_named("period")

# For each clause, the words of the prompt that state it. A new clause needs new words.
PAIR_WORDS = {
    "no_posting": "There is no statement, or no posting stands",
    "any_reference": "any of the ledger's references",
    "reference_in_narrative": "in a reference field or in its narrative",
    "whole_reference": "with no letter, digit or hyphen next to it",
    "reference_hyphen": "or hyphen next to it",
    "reference_case": "in the same case",
    "wrapped_reference": "search it both ways",
    "subfield_boundary": "A subfield mark such as ?21 and a code such as SVWZ+ are boundaries",
    "pending": "Pending entries, fee lines and reversals are not postings",
    "fee_line": "fee lines and reversals are not postings",
    "fee_words": "never the words of its narrative",
    "resent_entry": "repeated whole under the same bank reference counts once",
    "batch": "Each transaction of a batch is an entry with its own amount",
    "reversal": "reversals are not postings",
    "reversal_cancels": "A posting stands unless a reversal cancels it",
    "reversal_latest": "It cancels the latest posting",
    "reversal_earlier": "posting above it",
    "reversal_amount": "has its amount, with or without included charges",
    "reversal_reference": "and carries a ledger reference",
    "reversal_booked": "A reversal cancels only if it is booked",
    "corrupt_currency": "a currency that is not in ISO 4217",
    "corrupt_amount": "a non-zero digit past the currency's minor units",
    "corrupt_date": "a value date that does not exist",
    "corrupt_bic": "a BIC that is not 4 letters or digits, 2 letters, and 2 or 5",
    "corrupt_iban": "an IBAN with wrong check digits",
    "corrupt_rate": "a ledger rate of zero or less",
    "corrupt_charges": "Included charges and the original amount and currency are checked too",
    "corrupt_original": "the original amount and currency are checked too",
    "direction": "The direction (debit or credit) is wrong",
    "currency": "the currencies differ and no rate explains it",
    "amount": "with no conversion, the amount is more than",
    "amount_tolerance": "more than amount_tolerance from the expected amount",
    "converted_amount": "In a conversion, the amount is more than",
    "fx_tolerance": "more than fx_tolerance x expected amount",
    "at_limit": "A difference equal to the limit is allowed",
    "included_charges": "take an entry's included charges off the size of a debit",
    "charges_on_credit": "or add them to a credit",
    "settlement_amount": "The expected amount is the ledger's settlement amount",
    "deal_leg": {
        "wire": "For an MT300, the leg in the account's currency",
        "fields": "The ledger's amount is its settlement amount",
    },
    "csv_rate": "the expected amount is then the row's amount x fx_rate",
    "only_csv_rate": {
        "wire": "Only the rate of a CSV row explains another currency",
        "fields": "Only the rate of a ledger of format INTERNAL explains another currency",
    },
    "idle_csv_rate": "If the currencies agree, such a row is no conversion",
    "original_amount": "in a conversion, the posting's original amount",
    "original_currency": "or its currency is not exactly the ledger's",
    "duplicate": "Two or more postings stand",
    "account": "The beneficiary's accounts differ",
    "account_spelling": "Accounts ignore case and spaces",
    "iban_with_iban": "an IBAN is compared only with an IBAN",
    "bank": "BICs differ in their first eight characters",
    "branch": "the BICs differ in the branch alone",
    "branch_xxx": "no branch equals XXX",
    "absent_field": "only if both sides have it",
    "name": "the names are neither the same nor partial",
    "name_case": "differ only in case",
    "name_spacing": "case, spacing",
    "name_punctuation": "spacing, punctuation",
    "name_accents": "punctuation or accents",
    "name_umlauts": "Ä Ö Ü Ø may add an E and Å an A; ß is SS",
    "name_ampersand": "& is written AND or left out",
    "name_cut": "one is the other cut off",
    "cut_length": "after 27 or more characters",
    "dropped_words": "by dropping trailing words",
    "shortened_words": "shortening words, or both",
    "first_letter": "keeps its first letter",
    "letter_order": "the order of its letters",
    "word_order": "Words pair off from the left",
    "name_hyphens": "hyphens separate them",
    "value_date": "The value dates differ",
    "weekend": "one is a weekend day",
    "closed_days": "a closed day of the policy",
    "every_posting": "every posting that stands",
    "rule_order": "the first label in this list that applies",
}
PERIOD_WORDS = {
    "difference": "the sum of its lines less the sum of its rows",
    "declared_charges": "included charges off the size of a debit, or add them to a credit",
    "conversion": "multiply its amount and its discount by fx_rate, and round half away from zero",
    "agreement": "A row and a line agree if their accounts are equal",
    "window": "lies within the policy's window, both ends included",
    "citation": "A line cites a row if consecutive whole runs",
    "batch_citation": "cites the rows of that batch",
    "number_citation": "the reference's longest number as a whole run",
    "fee_allowance": "The difference is minus one of the policy's fees",
    "discount_allowance": "moved toward zero by its discount",
    "amount_tolerance": "In pass 1 only, the difference is at most amount_tolerance",
    "fx_tolerance": "fx_tolerance times the sum of their converted amounts",
    "short_number": "with no letter and fewer than eight digits",
    "fee_line": "A fee or interest line cites only a row of its own amount",
    "shared_reference": "If several rows share the reference, keep those that agree",
    "whole_batch": "A line cites no batch if it cites a reference",
    "reference": "1. By reference. Items that are joined by citations",
    "party": "2. By party. An anchor is",
    "allowance": "3. By party, with an allowance.",
    "amount": "4. By amount. A candidate is one free row and one free line of equal amount",
    "zero_sum": "no subset of the eligible items that a candidate takes may sum to zero",
    "crowd": "more than 30 eligible rows may take only one",
    "best_choice": "A choice is best if no other choice covers",
    "elimination": "A candidate that is in every best choice becomes a group",
    "interchangeable": "the whole cluster becomes one group",
    "tie": "Any other cluster is a tie",
    "name_order": "the first word of one is the last of the other",
    "national_account": "that is no IBAN equals an IBAN if",
    "account_decides": "Where their accounts differ, a row and a line agree only if",
    "party_in_text": "A row with no party name takes one from its description",
    "reference_in_text": "takes the first marked number of its description",
    "marked_number": "the row's plain number as a marked number, however short",
    "leading_zeros": "with more or fewer leading zeros",
    "whole_reference": "a number that would cite it in a later way cites nothing",
    "reversal": "Linked rows that sum to zero are a group with no line",
    "other_number": "- The line quotes another number than the row's.",
    "return_line": "The line is a return or has a return word",
    "other_party": "a phrase of several words after a payee word",
    "fee_row": "if a word of its name ends in a bank word",
    "party_balance": "each of those must balance as in pass 1",
    "large_fee": "An open fee line is UNIDENTIFIED if it is excessive",
    **{name: f"\n{name}: It " for name in (*FLAGS, *REASONS)},
}

# What may stand for something in a message: an MT tag, a code of field 86, the type of an entry,
# an XML element or its code, and a column's name. The group is the code as a prompt writes it.
CODES = re.compile(
    r"(?<=^:)(\d\d[A-Z]?)(?=:)|(/[A-Z]{3,4}/)|(\?\d\d)|(?<=\?\d\d)([A-Z]{4}\+)"
    r"|(?<=\d,)\d*([NF][A-Z]{3})(?=.*//)|</?([A-Z][A-Za-z]+)(?=[ >])|(?<=>)([A-Z]{4})(?=</[CS])"
    r"|\b([a-z]+_[a-z]+)\b",
    re.M,
)
# These only open or wrap others, and mean nothing that a prompt could state.
WRAPPERS = {
    *("Envelope", "Document", "FIToFICstmrCdtTrf", "FICdtTrf", "CdtTrfTxInf", "PmtId"),
    *("BkToCstmrStmt", "Stmt", "BkToCstmrDbtCdtNtfctn", "Ntfctn", "NtryDtls", "AmtDtls"),
    *("RltdPties", "RltdAgts", "RmtInf", "Strd", "Pty", "Nm", "Id", "Othr", "FinInstnId", "BICFI"),
    *("Bal", "Tp", "CdOrPrtry", "Cd", "Dt", "Ref", "15A"),
}
TRIES = 12


@pytest.mark.parametrize("view", ["wire", "fields"])
@pytest.mark.parametrize("name", ["default", "label-only", "rationale", "costs"])
def test_a_pair_prompt_states_every_clause_and_the_labels_in_order(name, view):
    system = load_prompt(PAIR, view, name).system
    assert list(PAIR_WORDS) == list(CLAUSES)
    words = {
        clause: one if isinstance(one, str) else one[view] for clause, one in PAIR_WORDS.items()
    }
    assert [clause for clause in CLAUSES if words[clause] not in system] == []
    assert re.findall(r"^([A-Z_]+): ", system, re.M) == list(LABELS)


@pytest.mark.parametrize(
    ("name", "view", "tools"),
    [
        *(
            (name, view, False)
            for name in ("default", "rationale", "costs")
            for view in ("wire", "fields")
        ),
        *((name, "wire", True) for name in ("default", "costs")),
    ],
)
def test_a_period_prompt_states_every_clause_in_order(name, view, tools):
    system = load_prompt(PERIOD, view, name, tools=tools).system
    names = [clause.name for clause in clauses.CLAUSES if clause.name not in clauses.HABITS]
    assert set(names) <= PERIOD_WORDS.keys()
    assert [name for name, words in PERIOD_WORDS.items() if words not in system] == []
    in_order = [name for name in names if name.isupper()]
    assert re.findall(r"^([A-Z_]+): ", system, re.M) == in_order


def test_a_period_prompt_has_the_rules_word_lists():
    system = load_prompt(PERIOD, "wire", "default").system
    assert [name for name, words in clauses.WORDS.items() if f": {words}" not in system] == []


@pytest.mark.parametrize("name", ["default", "names-only"])
def test_a_task_is_asked_under_its_own_edition(name):
    task = reconbench.tasks(7, "test", recipe={"kind": "period", "items": 20})[0]
    older = task | {"policy": {key: one for key, one in task["policy"].items() if key != "rules"}}
    new, old = (reconbench.messages(one, prompt=name)[0]["content"] for one in (task, older))
    assert new == load_prompt(PERIOD, "wire", name).system
    added = {one for one, words in PERIOD_WORDS.items() if words in new and words not in old}
    assert added == (clauses.later_clauses(1) if name == "default" else set())
    assert ("PARTY_MISMATCH" in new, "PARTY_MISMATCH" in old) == (True, False)
    first_version = load_prompt(PERIOD, "wire", "default@1")
    assert [len(first_version.omitted_rules("clean", [one])) for one in (task, older)] == [1, 0]


def test_names_only_names_each_flag_and_reason_and_states_no_clause():
    system = load_prompt(PERIOD, "wire", "names-only").system
    assert all(", ".join(sorted(names)) in system for names in (FLAGS, REASONS))
    assert [name for name, words in PERIOD_WORDS.items() if words in system] == []


def code_of(found):
    return found[found.lastindex]


def garbled(text, code):
    """Return the text with an unknown code of the same form in place of this one."""
    unknown = re.sub(r"\d", "9", re.sub("[A-Za-z]", "Q", code))
    unknown = code[0] + unknown[1:] if re.fullmatch("[NF][A-Z]{3}", code) else unknown

    def swap(found):
        return found[0].replace(code, unknown) if code_of(found) == code else found[0]

    return CODES.sub(swap, text)


def needed_codes(messages, read):
    """Return the codes without which `read` gives something else for a list of texts."""
    needed, tries = set(), Counter()
    for texts in messages:
        whole = read(texts)
        for code in {code_of(found) for text in texts for found in CODES.finditer(text)} - needed:
            tries[code] += 1
            try:
                if tries[code] <= TRIES and read([garbled(one, code) for one in texts]) != whole:
                    needed.add(code)
            except reconbench.InputError:
                needed.add(code)
    return needed - WRAPPERS


def unstated(codes, system):
    words = set(re.findall(r"/[A-Z]+/|\??\w+\+?", system))
    return codes - words


def as_the_rules_see_it(records, is_xml, unused=()):
    """Field 86 is the narrative itself, which so changes with any code in it."""
    unused = (*unused, *(() if is_xml else ("narrative",)))
    return [{key: record[key] for key in record if key not in unused} for record in records]


def test_the_pair_prompt_explains_every_code_that_is_read_in_any_layout():
    def read(texts):
        fields = read_fields(*texts)
        return fields["ledger"], as_the_rules_see_it(
            fields["entries"], "<" in texts[1], ["fx_rate"]
        )

    tasks = reconbench.tasks(7, "test", recipe="realistic")[:150]
    needed = needed_codes(
        [(one["ledger"], one["statement"]) for one in tasks if one["statement"]], read
    )
    assert {"/CNTP/", "?32", "NCHG", "87A", "59F", "TxAmt", "ChrgInclInd", "fx_rate"} <= needed
    assert unstated(needed, load_prompt(PAIR, "wire", "default").system) == set()
    assert "/CNTP/" in unstated(needed, load_prompt(PAIR, "wire", "default@1").system)


def test_the_period_prompt_explains_every_code_that_is_read():
    def read(texts):
        fields = read_period(texts[0], texts[1:])
        lines = as_the_rules_see_it(fields["lines"], "<" in texts[1])
        return fields["closing_date"], fields["rows"], lines

    tasks = reconbench.tasks(7, "test", recipe={"kind": "period", "items": [20, 40]})[:20]
    needed = needed_codes([(task["ledger"], *task["statements"]) for task in tasks], read)
    assert {"/NAME/", "?32", "NCHG", "CHRG", "AcctSvcrRef", "party_account"} <= needed
    assert unstated(needed, load_prompt(PERIOD, "wire", "default").system) == set()
