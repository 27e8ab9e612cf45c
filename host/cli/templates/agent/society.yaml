seed: 1
env_modules:
  - module_type: SimpleEnv
agents:
  - agent_type: AgentTemplate
    count: 5
    kwargs: {goal: 20, zeal: 0.4}
    record: [deeds]
validation:
  - {statistic: SimpleEnv.get_count, at_least: 20, at_most: 20}
