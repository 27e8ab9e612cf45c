soundstage_api::export_pack!(pack = soundstage_tau2::PACK);
