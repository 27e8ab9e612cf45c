soundstage_api::export_pack!(pack = soundstage_examples::PACK);
