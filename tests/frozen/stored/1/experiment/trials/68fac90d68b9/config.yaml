factory_id: frozen_tides
init_config:
  ports: frozen_ports
  almanac:
    factory_id: frozen_almanac
    init_config:
      asks: false
  scorer:
    factory_id: exact-match
    init_config:
      lenient: false
seed: 0
