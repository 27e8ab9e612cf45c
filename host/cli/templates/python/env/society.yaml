env_modules:
  - module_type: EnvTemplate
    kwargs: {apples: 40}
agents:
  - {agent_type: SimpleAgent, count: 3}
validation:
  - {statistic: EnvTemplate.totals.apples, at_least: 50}
