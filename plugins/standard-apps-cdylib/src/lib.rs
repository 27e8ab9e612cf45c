soundstage_api::export_pack!(pack = soundstage_standard_apps::PACK);

/// A third of the time that it takes to load a world would be the system allocator's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
