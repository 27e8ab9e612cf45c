start_t: 2025-06-01T06:00:00
steps:
  - {type: run, num_steps: 12, tick: 3600}
  - type: intervene
    call: EnvTemplate__rain
    args: {litres: 30}
  - {type: run, num_steps: 12, tick: 3600}
