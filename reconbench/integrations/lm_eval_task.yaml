# docs/integrations.md describes this task.
task: reconbench
custom_dataset: !function reconbench.integrations.lm_eval_task.documents
test_split: test
output_type: generate_until
description: system
doc_to_text: user
doc_to_target: label
num_fewshot: 0
generation_kwargs:
  # lm-eval sends the list even if it is empty, which some servers refuse.
  until: ["<|endoftext|>"]
  max_gen_toks: 2048
process_results: !function reconbench.integrations.lm_eval_task.replies
metadata:
  version: 2
metric_list:
  - metric: skill
    aggregation: !function reconbench.integrations.lm_eval_task.skill
    higher_is_better: true
  - metric: operational_cost
    aggregation: !function reconbench.integrations.lm_eval_task.operational_cost
    higher_is_better: false
  - metric: accuracy
    aggregation: !function reconbench.integrations.lm_eval_task.accuracy
    higher_is_better: true
  - metric: macro_f1
    aggregation: !function reconbench.integrations.lm_eval_task.macro_f1
    higher_is_better: true
  - metric: severity_weighted_recall
    aggregation: !function reconbench.integrations.lm_eval_task.severity_weighted_recall
    higher_is_better: true
  - metric: flag_precision
    aggregation: !function reconbench.integrations.lm_eval_task.flag_precision
    higher_is_better: true
  - metric: flag_recall
    aggregation: !function reconbench.integrations.lm_eval_task.flag_recall
    higher_is_better: true
  - metric: flag_f1
    aggregation: !function reconbench.integrations.lm_eval_task.flag_f1
    higher_is_better: true
  - metric: coverage
    aggregation: !function reconbench.integrations.lm_eval_task.coverage
    higher_is_better: true
  - metric: parse_rate
    aggregation: !function reconbench.integrations.lm_eval_task.parse_rate
    higher_is_better: true
  - metric: strict_parse_rate
    aggregation: !function reconbench.integrations.lm_eval_task.strict_parse_rate
    higher_is_better: true
