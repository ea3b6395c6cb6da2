import json

import jsonschema
import pytest

import reconbench
from reconbench import InputError, messages
from reconbench.prompts.prompt import our_prompts
from reconbench.registry import kind_of
from reconbench.storage.runs import read_record
from tests.runner.server import serving

TEMPLATE = 'Be exact.\n{{rules}}\n[user]\nPolicy: {{ policy }}\n{ledger}\n{{statement}}\n{"a": {}}'


@pytest.fixture
def file(tmp_path):
    def file(text, name="mine.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return file


@pytest.fixture
def asked(dataset, tmp_path):
    """The first request of a run on the dataset, and its record."""

    def asked(out="run", **options):
        with serving([]) as server:
            server.task_of = lambda messages: (0, "MATCH")
            settings = {"model": "m", "base_url": server.url, "limit": 1, **options}
            reconbench.run(dataset, out=tmp_path / out, **settings)
        return server.calls[0].body, read_record(tmp_path / out)

    return asked


def test_a_plain_file_is_the_system_message_and_is_hashed_by_its_words(tasks, task_file, file):
    ours = messages(tasks[0])
    copy = file(ours[0]["content"].replace("\n", "\r\n") + "\r\n", "default", "utf-16")
    assert messages(tasks[0], prompt=copy) == ours
    of_ours, of_copy, of_other = (
        reconbench.run_record(task_file, prompt=one)["prompt"]
        for one in ("default", copy, file("Other words."))
    )
    assert of_ours["sha256"] == of_copy["sha256"] != of_other["sha256"]
    assert (of_copy["name"], of_copy["version"]) == ("file:default", None)


def test_a_template_places_the_task_and_never_expands_its_text(tasks, periods, file):
    task = tasks[0] | {"ledger": "{{statement}} \\1"}
    system, user = messages(task, prompt=file(TEMPLATE))
    assert system["content"].startswith("Be exact.\nReconcile one ledger record")
    assert user["content"] == (
        f"Policy: {json.dumps(task['policy'])}\n{task['ledger']}\n{task['statement'].strip()}\n"
        '{"a": {}}'
    )
    period = reconbench.load(periods, "train")[0]
    (alone,) = messages(period, view="fields", prompt=file("{policy}{ledger}{statements}"))
    assert alone["role"] == "user" and period["fields"]["closing_date"] in alone["content"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a\n{{label}}", r"2: there is no placeholder \{\{label\}\}"),
        ("{{ledger}} {{policy}}", r"lacks \{\{statement\}\}"),
        ("{{ledger}}\n[user]\n{{policy}}", "must stand below"),
        ("[user]\na\n[user]\nb", "one system message and then one"),
        ("a\n[assistant]\nb", "one system message and then one"),
        ('{{"label": "X"}}', "write JSON with single ones"),
        (" \n", "is empty"),
        ("Prüfe", "not UTF-8"),
    ],
)
def test_a_bad_file_is_named(tasks, file, text, says):
    with pytest.raises(InputError, match=says):
        messages(tasks[0], prompt=file(text, encoding="cp1252"))


def test_a_mistyped_name_lists_ours(tasks):
    with pytest.raises(InputError, match=r"a file or one of default, .*names-only"):
        messages(tasks[0], prompt="names_only")


def test_an_edited_file_does_not_resume(asked, file):
    body, _ = asked(prompt=file("One."))
    assert body["messages"][0]["content"] == "One."
    with pytest.raises(InputError, match="prompt was"):
        asked(prompt=file("Two."))


def test_the_costs_prompt_states_the_costs_that_are_given(asked, tasks, dataset, tmp_path):
    body, record = asked(prompt="costs", costs={"miss": 50, "review": 0.5})
    assert "costs 0.5." in (system := body["messages"][0]["content"])
    assert "AMOUNT_MISMATCH 50, " in system and "BENEFICIARY_MISMATCH 45, " in system
    assert record["prompt"]["costs"]["miss"] == 50
    assert record["prompt"]["sha256"] != asked("other", prompt="costs")[1]["prompt"]["sha256"]
    for costs, count in ((None, 1), ({"miss": 50, "review": 0.5}, 0)):
        warnings = reconbench.score(dataset, tmp_path / "run", baseline=None, costs=costs)[
            "warnings"
        ]
        assert sum("--cost review=0.5 --cost miss=50.0" in one for one in warnings) == count
    with pytest.raises(InputError, match="only the prompt `costs`"):
        messages(tasks[0], costs={"miss": 50})


def test_examples_come_from_train_cover_the_labels_and_are_hashed(asked, dataset):
    body, record = asked(shots=10, view="fields")
    train = {task["id"]: task for task in reconbench.load(dataset, "train")}
    examples = [train[id] for id in record["shots"]["ids"]]
    assert sorted(task["label"] for task in examples) == sorted(reconbench.LABELS)
    first = reconbench.load(dataset, "test")[0]
    assert body["messages"] == messages(first, view="fields", examples=examples)
    assert json.loads(body["messages"][2]["content"])["label"] == examples[0]["label"]
    other = asked("other", shots=10, view="fields", shots_seed=1)[1]
    assert other["shots"]["sha256"] != record["shots"]["sha256"]
    assert other["prompt"] == record["prompt"]


def test_no_task_is_shown_its_own_answer(asked, dataset, periods, task_file, file, tmp_path):
    first = reconbench.load(dataset, "test")[0]
    renamed = file(json.dumps(first | {"id": "copy", "split": "train"}), "train.jsonl")
    for options, says in [
        ({"split": "train", "limit": 200}, "would be shown with its answer"),
        ({"shots_from": renamed}, "would be shown with its answer"),
        ({"shots_from": task_file}, "no examples can be taken from train"),
        ({"shots_from": periods}, "no examples can be taken from train"),
    ]:
        with pytest.raises(InputError, match=says):
            asked(shots=1, **options)
    assert not (tmp_path / "run").exists()


def test_the_audit_tells_runs_apart_by_examples_and_schema(asked, dataset, tmp_path):
    asked("plain")
    asked("helped", shots=1, answer_schema="default")
    # A record that its user wrote may have these keys in any form.
    record = read_record(tmp_path / "plain") | {"shots": 5, "tools": ["own"], "channel": {}}
    (tmp_path / "plain" / "run.json").write_text(json.dumps(record), encoding="utf-8")
    tasks = reconbench.load(dataset, "test")[:1]
    report = reconbench.audit_runs(tasks, [tmp_path / "helped", tmp_path / "plain"])
    said = [found["sentence"] for check in report["checks"] for found in check["findings"]]
    for name in ("shots", "answer_schema"):
        assert any(one.startswith(f"The runs differ in {name}") for one in said)


def test_the_prompt_its_schema_and_the_taught_reply_agree(tasks, periods):
    for task in (tasks[0], reconbench.load(periods, "train")[0]):
        kind = kind_of(task)
        for prompt in our_prompts(kind, kind.prompting.default_costs):
            reply = kind.prompting.right_reply(task, prompt.asks)
            schema = kind.prompting.answer_schema(prompt.asks)
            jsonschema.validate(json.loads(reply), schema)
            for key in ('"confidence"', '"rationale"'):
                assert (key in reply) == (key in prompt.system) == (key in json.dumps(schema))


def test_a_schema_is_sent_and_hashed_in_any_wrapper(asked, file):
    body, record = asked(answer_schema="default")
    assert body["response_format"]["json_schema"]["strict"] is True
    assert (record["answer_schema"]["name"], record["extra_body"]) == ("default", None)
    again = asked("again", answer_schema=file(json.dumps(body["response_format"])))[1]
    assert again["answer_schema"]["sha256"] == record["answer_schema"]["sha256"]
    body, bare = asked("bare", answer_schema=file('{"type": "object"}'))
    assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert bare["answer_schema"]["sha256"] != record["answer_schema"]["sha256"]
    for text in ('{"type": "thing"}', '{"label": "MATCH"}'):
        with pytest.raises(InputError, match="not a JSON Schema"):
            asked("bad", answer_schema=file(text))
