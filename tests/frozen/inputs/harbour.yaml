seed: 1
env_modules:
  - {module_type: FrozenHarbourEnv, kwargs: {fish: 50}}
agents:
  - {agent_type: FrozenSkipperAgent, count: 2, kwargs: {net: 3}, record: [net]}
validation:
  - {statistic: FrozenHarbourEnv.stock, at_least: 50}
