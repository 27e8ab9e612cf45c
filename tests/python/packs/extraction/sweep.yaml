factory_id: city_eval
init_config:
  agent: ask_a_model
  dataset: cities.csv
sweep:
  model: [large, small]
  temperature: [0, 1]
