from reconbench.export.lengths import Lengths


def test_a_small_sample_of_long_prompts_does_not_move_the_median():
    lengths = Lengths()
    for words in range(101, 0, -1):
        lengths.add([{"content": "abc " * words}], sample=words > 98)
    tokens = lengths.summary(lambda text: len(text.split()))["tokens"]
    assert tokens == {"n": 101, "min": 1, "median": 51, "p95": 96, "max": 101}
