"""verl's own dataset class, reward loader and reward manager. No trainer runs."""

import pytest

import reconbench

verl = pytest.importorskip("verl", reason="verl is too heavy for CI; run `make test-adapters`")


@pytest.fixture(scope="module")
def tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


def rewards_of(dataset, tokenizer, replies, out):
    """Configure verl as the manual says, and return the reward for each row's reply."""
    import torch
    from hydra import compose, initialize_config_module
    from verl.trainer.ppo.reward import load_reward_manager
    from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn

    record = reconbench.export_dataset(dataset, out, format="verl", splits=["test"], jobs=1)
    overrides = [
        "reward.custom_reward_function.path=pkg://reconbench.integrations.verl_reward",
        f"data.max_prompt_length={record['max_length']}",
    ]
    with initialize_config_module("verl.trainer.config", version_base=None):
        config = compose("ppo_trainer", overrides)
    manager, earned = load_reward_manager(config, tokenizer), {}
    for row in RLHFDataset(str(out / "test.parquet"), tokenizer, config.data):
        assert [message["role"] for message in row["raw_prompt"]] == ["system", "user"]
        tokens = tokenizer(replies[row["index"]], return_tensors="pt")["input_ids"]
        batch = verl.DataProto.from_single_dict(
            collate_fn([row]) | {"responses": tokens, "attention_mask": torch.ones_like(tokens)}
        )
        result = manager.loop.run_until_complete(manager.run_single(batch))
        earned[row["index"]] = result["reward_score"]
    return earned


def test_the_policy_earns_its_skill(any_months, tokenizer, tmp_path):
    earned = rewards_of(any_months.folder, tokenizer, any_months.replies, tmp_path)
    assert earned == any_months.rewards


def test_a_right_label_earns_1(dataset, tokenizer, tmp_path):
    labels = {task["id"]: task["label"] for task in reconbench.load(dataset, "test")}
    assert rewards_of(dataset, tokenizer, labels, tmp_path) == dict.fromkeys(labels, 1)
