soundstage_api::export_pack!(pack = soundstage_society_examples::PACK);
