factory_id: tutorial_environment
run:
  <<: {max_steps: 5, notifications: high}
  agent: {factory_id: react, init_config: {max_images: 1}}
  model: "small"
  provider: ollama
  model_args: {top_p: 0.5}
  evaluators:
    - {factory_id: call_budget, init_config: {max_calls: 10}}
sweep:
  invoice_after_hours: [1, 2]
  run.temperature: [0, 0.7]
