# docs/integrations.md describes this task.
include: lm_eval_task.yaml
task: reconbench_periods
dataset_kwargs:
  task_kind: period
generation_kwargs:
  until: ["<|endoftext|>"]
  # The longest answer of the recipe `periods` is about 4,600 tokens.
  max_gen_toks: 8192
metric_list:
  - metric: skill
    aggregation: !function reconbench.integrations.lm_eval_task.skill
    higher_is_better: true
  - metric: closed
    aggregation: !function reconbench.integrations.lm_eval_task.closed
    higher_is_better: true
  - metric: match_rate
    aggregation: !function reconbench.integrations.lm_eval_task.match_rate
    higher_is_better: true
  - metric: match_precision
    aggregation: !function reconbench.integrations.lm_eval_task.match_precision
    higher_is_better: true
  - metric: flag_recall
    aggregation: !function reconbench.integrations.lm_eval_task.flag_recall
    higher_is_better: true
  - metric: flag_precision
    aggregation: !function reconbench.integrations.lm_eval_task.flag_precision
    higher_is_better: true
  - metric: operational_cost
    aggregation: !function reconbench.integrations.lm_eval_task.operational_cost
    higher_is_better: false
  - metric: coverage
    aggregation: !function reconbench.integrations.lm_eval_task.coverage
    higher_is_better: true
  - metric: parse_rate
    aggregation: !function reconbench.integrations.lm_eval_task.parse_rate
    higher_is_better: true
