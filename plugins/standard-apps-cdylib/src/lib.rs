soundstage_api::export_pack!(pack = soundstage_standard_apps::PACK);
