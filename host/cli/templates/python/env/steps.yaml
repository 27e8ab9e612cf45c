start_t: 2025-06-01T06:00:00
steps:
  - {type: run, num_steps: 12, tick: 3600}
