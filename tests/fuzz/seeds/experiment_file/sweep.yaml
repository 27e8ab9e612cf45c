description: |
  Which amount
  is the total?
factory_id: extraction-eval
init_config:
  agent: &rules {factory_id: rule-extractor, init_config: {day_first: yes}}
  evaluator: token-f1
  sample: 8
repeats: 2
seed: 3
sweep:
  agent: [*rules]
  agent.total: [labelled, 'largest']
