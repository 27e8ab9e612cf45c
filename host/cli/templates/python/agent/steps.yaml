start_t: 2025-01-01T08:00:00
steps:
  - {type: run, num_steps: 24, tick: 3600}
  - {type: ask, question: What have you done today?, target_agent_ids: [1, 2]}
