env_modules:
  - module_type: MyEnv
agents:
  - {agent_type: MyAgent, count: 3}
validation:
  - {statistic: MyEnv.totals.actions, at_least: 12, at_most: 12}
  - {statistic: MyEnv.totals.hours, at_least: 4, at_most: 4}
