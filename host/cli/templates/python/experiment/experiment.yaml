factory_id: experiment_template
sweep:
  memory: [1, 3, 10]
