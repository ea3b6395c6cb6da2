from pathlib import Path

from reconbench.prompts.prompting import ParsedReply, Prompting, TaskText


class ToyPrompting(Prompting):
    texts = Path(__file__).parent / "prompts"
    views = {"wire": ("amounts",)}  # noqa: RUF012
    specimens = ({"amounts": ["1", "2"]},)
    default_costs = {}  # noqa: RUF012

    def task_text(self, task, view):
        return TaskText(policy="", ledger=" ".join(task["amounts"]), statement="")

    def answer_schema(self, asks):
        return {"type": "integer"}

    def right_reply(self, task, asks=()):
        return task["total"]

    def parse_reply(self, output, cut_off):
        return ParsedReply(output, None, True, output)


PROMPTING = ToyPrompting()
