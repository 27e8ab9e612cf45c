env_modules:
  - module_type: EnvTemplate
    kwargs: {litres: 40}
agents:
  - {agent_type: SimpleAgent, count: 3}
validation:
  - statistic: EnvTemplate.soil.litres
    at_least: 10
