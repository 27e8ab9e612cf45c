start_t: 2025-01-01T08:00:00
steps:
  - {type: run, num_steps: 4, tick: 3600}
  - {type: ask, question: How was your day?, target_agent_ids: [1]}
