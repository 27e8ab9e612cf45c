soundstage_api::export_pack!(pack = soundstage_families::PACK);
