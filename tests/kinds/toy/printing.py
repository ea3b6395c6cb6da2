from reconbench.terminal import Printing, say

PRINTING = Printing(
    score=lambda result: None,
    comparison=lambda result: None,
    task=lambda task: say(f"{' + '.join(task['amounts'])} = {task['evidence']}"),
)
