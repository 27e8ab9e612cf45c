factory_id: frozen_tides
sweep:
  scorer.lenient: [false, true]
