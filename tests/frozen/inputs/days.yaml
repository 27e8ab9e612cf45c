start_t: 2026-01-05T06:00:00
steps:
  - {type: run, num_steps: 2, tick: 3600}
  - {type: ask, question: How was it?, target_agent_ids: [1]}
  - {type: run, num_steps: 2, tick: 3600}
