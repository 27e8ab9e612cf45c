seed: 1
env_modules:
  - module_type: SimpleEnv
agents:
  - agent_type: AgentTemplate
    count: 5
    kwargs: {zeal: 0.4}
    record: [raised]
validation:
  - {statistic: SimpleEnv.get_count, at_least: 20}
