description: Does a longer memory make a better forecast?
factory_id: experiment_template
init_config:
  forecaster:
    factory_id: experiment_template_average
  tolerance: 20
sweep:
  forecaster.window: [1, 3, 7]
