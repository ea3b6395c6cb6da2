"""A released version of a prompt never changes, and can be found again by its hash."""

import pytest

import reconbench
from reconbench.prompts.prompt import load_prompt, our_prompts, recorded_prompt
from reconbench.registry import KINDS, kind_named

PAIR = kind_named("pair")

# Never edit a line: give the changed prompt a new version, and add lines for it.
HASHES = {
    ("pair", "default", "wire", 1): "093676dad08b2493",
    ("pair", "default", "fields", 1): "ebc85f5ac5e9c49a",
    ("pair", "names-only", "wire", 1): "f0681baa0d9c419b",
    ("pair", "names-only", "fields", 1): "479f594a8a90d8cf",
    ("pair", "label-only", "wire", 1): "3630a4057f4c1478",
    ("pair", "label-only", "fields", 1): "5a713fcfd7343209",
    ("pair", "rationale", "wire", 1): "ba903d2540c731c3",
    ("pair", "rationale", "fields", 1): "a180f5e9cad6b5f4",
    ("pair", "costs", "wire", 1): "f73cacaf72fd4eca",
    ("pair", "costs", "fields", 1): "3d8c9fdc13df030a",
    ("period", "default", "wire", 1): "e7ed7cf5c3dde35a",
    ("period", "default", "fields", 1): "34a47619d699a346",
    ("period", "default", "desk", 1): "2bd2c9b488f11e27",
    ("period", "names-only", "wire", 1): "4b5cdbf49582ea86",
    ("period", "names-only", "fields", 1): "7ee40a043c930cd1",
    ("period", "names-only", "desk", 1): "0f5ecf62a5d3c475",
    ("period", "rationale", "wire", 1): "1922460a05a9b618",
    ("period", "rationale", "fields", 1): "77f9db9ee5713bde",
    ("period", "costs", "wire", 1): "d048b7a44833ec6b",
    ("period", "costs", "fields", 1): "7d4ea8340e4ba1bb",
    ("period", "costs", "desk", 1): "311b7a16e35f3e63",
    ("pair", "default", "wire", 2): "9d2e486e0e08f517",
    ("pair", "default", "fields", 2): "5941baaf6d94c190",
    ("pair", "label-only", "wire", 2): "c72ad138b78e7d10",
    ("pair", "label-only", "fields", 2): "9ad50a8277aa339c",
    ("pair", "rationale", "wire", 2): "266758588def4372",
    ("pair", "rationale", "fields", 2): "964d369d04c4dfa2",
    ("pair", "costs", "wire", 2): "a5a8bd44e4220a26",
    ("pair", "costs", "fields", 2): "bbd0ce1f01d0c9e0",
    ("period", "default", "wire", 2): "279cc3e29357edf8",
    ("period", "default", "fields", 2): "14a46b1faa406726",
    ("period", "default", "desk", 2): "3af1dba5b21a27d7",
    ("period", "names-only", "wire", 2): "4515ca36f4be2562",
    ("period", "names-only", "fields", 2): "4199177156d49cbd",
    ("period", "names-only", "desk", 2): "cf6150beffdb9d15",
    ("period", "rationale", "wire", 2): "52ea56e25c5a5c14",
    ("period", "rationale", "fields", 2): "e161340195f0d217",
    ("period", "costs", "wire", 2): "1363a3820ba1f6ba",
    ("period", "costs", "fields", 2): "75f30c1cec8fe5d5",
    ("period", "costs", "desk", 2): "a1cf48a7192f996d",
}


def every_prompt():
    kinds = map(kind_named, KINDS)
    return [prompt for kind in kinds for prompt in our_prompts(kind, kind.prompting.default_costs)]


def test_each_version_has_one_hash():
    hashes = {
        (one.kind.name, one.name, one.view, one.version): one.record()["sha256"][:16]
        for one in every_prompt()
    }
    assert hashes == HASHES


def test_each_is_found_by_its_hash_alone_and_by_name_and_version():
    for prompt in every_prompt():
        found = recorded_prompt(prompt.kind, {"sha256": prompt.record()["sha256"]})
        assert (found.system, found.version) == (prompt.system, prompt.version)
        view, name = "wire" if prompt.uses_desk else prompt.view, f"{prompt.name}@{prompt.version}"
        named = load_prompt(prompt.kind, view, name, tools=prompt.uses_desk)
        assert named.record() == prompt.record()
        assert "{{" not in prompt.system


def test_a_record_is_found_with_its_own_costs_or_by_name_and_a_strange_one_is_not():
    record = load_prompt(PAIR, "fields", "costs@1", {"miss": 50}).record()
    assert recorded_prompt(PAIR, record).record() == record
    assert recorded_prompt(PAIR, {"name": "default"}).version == 2
    assert recorded_prompt(PAIR, {"name": "default", "version": 1}).version == 1
    for strange in ({}, {"name": "mine"}, record | {"sha256": "f" * 64}, record | {"costs": "low"}):
        assert recorded_prompt(PAIR, strange) is None


def test_an_unknown_version_is_refused():
    with pytest.raises(reconbench.InputError, match="default@1"):
        load_prompt(PAIR, "wire", "default@9")


@pytest.mark.parametrize(
    ("name", "view", "label", "task", "omits"),
    [
        ("default@1", "wire", "FIELD_CORRUPTION", {"decided_by": ["corrupt_rate"]}, "rate of zero"),
        ("default@1", "wire", "FIELD_CORRUPTION", {"decided_by": ["corrupt_iban"]}, None),
        ("label-only@1", "wire", "FIELD_CORRUPTION", {"decided_by": ["corrupt_rate"]}, None),
        ("default@1", "wire", "PARTIAL_MATCH", {"statement": ":86:/CNTP/1/2/A//"}, "/CNTP/"),
        ("default@1", "wire", "DUPLICATE", {"statement": ":86:/CNTP/1/2/A//"}, None),
        ("default@1", "fields", "PARTIAL_MATCH", {"statement": ":86:/CNTP/1/2/A//"}, None),
        ("costs@1", "wire", "MATCH", {"decided_by": ["reversal_booked"]}, "pending"),
        ("costs@1", "fields", "MATCH", {"decided_by": ["wrapped_reference"]}, "broken over"),
        ("default", "wire", "FIELD_CORRUPTION", {"decided_by": ["corrupt_rate"]}, None),
        ("names-only", "wire", "MATCH", {"statement": None}, "states no rules"),
    ],
)
def test_a_prompt_knows_which_rules_it_omits_for_these_tasks(name, view, label, task, omits):
    prompt = recorded_prompt(PAIR, load_prompt(PAIR, view, name).record())
    omitted = prompt.omitted_rules(label, [{"statement": None}, task])
    assert [omits in rule for rule in omitted] == ([True] if omits else [])
