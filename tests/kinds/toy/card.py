from reconbench.export.card import Card, CountTable

CARD = Card(
    title="Toy sums",
    summary="Each task is three amounts.",
    task_category="text-generation",
    tables=[CountTable("Amounts", lambda task: ["All"] * len(task["amounts"]))],
    rules="The answer is their sum.",
    rule_table=[("Rule",), ("Add",)],
    metrics=(),
    skill="",
    similarity="",
    limits=["It is a toy."],
)
