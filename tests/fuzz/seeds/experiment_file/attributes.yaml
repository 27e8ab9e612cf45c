attribute: experiment
factory_init: true
init_config:
  factory_id: extraction-eval
  init_config:
    - {attribute: agent, factory_id: rule-extractor, init_config: [{attribute: total, init_config: first}]}
    - {attribute: dataset_id, init_config: invoices}
