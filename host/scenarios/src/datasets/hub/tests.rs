use std::cell::RefCell;
use std::net::TcpListener;
use std::ops::ControlFlow;
use std::{fs, thread};

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::stand_in::StandIn;
use super::{Hub, Settings};

const ABC: &[u8] = include_bytes!("../../../tests/fixtures/snappy.parquet");
const D: &[u8] = include_bytes!("../../../tests/fixtures/second_shard.parquet");
const SPLIT: &str = "hf://datasets/o/n/time/validation";
const FOLDER: &str = "hf://datasets/o/n/files";
const TOKEN: &str = "hf_secret";

thread_local! {
    static WAITS: RefCell<Vec<u64>> = RefCell::default();
}

fn two_shards() -> StandIn {
    StandIn::start(&[
        ("README.md", b"text"),
        ("mini/validation-00000-of-00001.parquet", D),
        ("time/validation-00000-of-00002.parquet", ABC),
        ("time/validation-00001-of-00002.parquet", D),
        ("time/validation-hard-00000-of-00001.parquet", D),
    ])
}

fn settings(endpoint: String) -> Settings {
    Settings {
        endpoint,
        token: Some(TOKEN.into()),
        is_offline: false,
        sleep: |wait| WAITS.with_borrow_mut(|all| all.push(wait.as_secs())),
    }
}

fn connect(server: &StandIn) -> (Hub, TempDir) {
    let cache = TempDir::new().unwrap();
    (Hub::new(settings(server.endpoint()), cache.path()), cache)
}

/// Each scenario's id and row.
fn read(hub: &Hub, source: &str) -> Result<Vec<String>> {
    let mut rows = Vec::new();
    hub.read(source, &mut |record| {
        let json: serde_json::Value = serde_json::from_slice(&record.bytes.unwrap()).unwrap();
        let id = json["metadata"]["definition"]["scenario_id"].as_str().unwrap();
        assert_eq!(record.capability.as_deref(), source.contains("/time/").then_some("time"));
        rows.push(format!("{id}{}", record.source.strip_prefix(source).unwrap()));
        ControlFlow::Continue(())
    })?;
    Ok(rows)
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, part: &str) {
    let error = format!("{:#}", result.unwrap_err());
    assert!(error.contains(part) && !error.contains(TOKEN), "{error}");
}

#[test]
fn shards_are_read_in_order_and_downloaded_once() {
    let server = two_shards();
    let (hub, _cache) = connect(&server);
    for _ in 0..2 {
        assert_eq!(read(&hub, SPLIT).unwrap(), ["a#1", "b#2", "c#3", "d#4"]);
    }
    assert_eq!(server.downloads(), 2);
}

#[test]
fn the_usual_layouts_are_found() {
    for (path, split) in [
        ("x/test.parquet", "x/test"),
        ("x/test/0000.parquet", "x/test"),
        ("data/x/test-00000-of-00001.parquet", "x/test"),
        ("data/test-00000-of-00001-9f8e.parquet", "default/test"),
        ("data/x-test-00000-of-00001.parquet", "x/test"),
        ("data/x-2-test-00000-of-00001.parquet", "x-2/test"),
        ("data/test-hard-00000-of-00001.parquet", "default/test-hard"),
    ] {
        let server = StandIn::start(&[(path, D)]);
        let (hub, _cache) = connect(&server);
        assert_eq!(read(&hub, &format!("hf://datasets/o/n/{split}")).unwrap(), ["d#1"]);
    }
}

#[test]
fn a_break_stops_the_downloads() {
    let server = two_shards();
    let (hub, _cache) = connect(&server);
    hub.read(SPLIT, &mut |_| ControlFlow::Break(())).unwrap();
    assert_eq!(server.downloads(), 1);
}

#[test]
fn an_id_picks_one_scenario() {
    let server = two_shards();
    let (hub, _cache) = connect(&server);
    for (id, row) in [("b", "b#2"), ("3", "c#3"), ("d", "d#4")] {
        assert_eq!(read(&hub, &format!("{SPLIT}/{id}")).unwrap(), [row]);
    }
    assert_fails(read(&hub, &format!("{SPLIT}/z")), "none of the 4 scenarios");
}

#[test]
fn a_revision_is_asked_for() {
    let server = two_shards();
    let (hub, _cache) = connect(&server);
    read(&hub, "hf://datasets/o/n@refs%2Fpr%2F1/mini/validation").unwrap();
    for route in ["/revision/refs%2Fpr%2F1", "/tree/c0ffee?", "/resolve/c0ffee/mini/"] {
        assert!(server.state().requests.iter().any(|(path, _)| path.contains(route)));
    }
}

#[test]
fn the_commit_that_was_read_is_known() {
    let server = StandIn::start(&[("time/validation.parquet", D), ("files/a", b"a")]);
    let (hub, cache) = connect(&server);
    let commits = || {
        read(&hub, SPLIT).unwrap();
        let all =
            crate::datasets::commits(&[SPLIT.into(), "a.json".into()], Some(FOLDER), cache.path());
        all.into_iter().map(|(address, commit)| format!("{address} {commit}")).collect::<Vec<_>>()
    };
    assert_eq!(commits(), [format!("{SPLIT} c0ffee")]);

    // While the hub is down, the last list serves, and so does its commit.
    server.state().commit = Some("decade");
    hub.folder(FOLDER).unwrap();
    server.state().faults.push_back(503);
    assert_eq!(commits(), [format!("{FOLDER} decade"), format!("{SPLIT} c0ffee")]);

    server.state().commit = None;
    assert_eq!(commits(), [format!("{FOLDER} decade")]);
}

#[test]
fn the_later_editions_of_gaia2_are_read() {
    let shard = include_bytes!("../../../tests/fixtures/scenario_column.parquet");
    let server = StandIn::start(&[("data/spa_Latn_search-test-00000-of-00001.parquet", shard)]);
    let (hub, _cache) = connect(&server);
    let mut records = Vec::new();
    let source = "hf://datasets/o/n/spa_Latn_search/test/b";
    hub.read(source, &mut |record| {
        records.push(record);
        ControlFlow::Continue(())
    })
    .unwrap();
    let [record] = &records[..] else { panic!("{records:?}") };
    assert_eq!(record.capability.as_deref(), Some("search"));
    assert!(str::from_utf8(record.bytes.as_ref().unwrap()).unwrap().contains(r#""b""#));
    assert_fails(read(&hub, "hf://datasets/o/n/a/b"), "only: spa_Latn_search/test");
}

#[test]
fn wrong_addresses_say_what_would_be_right() {
    let server = two_shards();
    let (hub, _cache) = connect(&server);
    for source in
        ["hf://o/n", "hf://datasets/o/n", "hf://datasets/o/n/time", "hf://datasets/o/../a/b"]
    {
        assert_fails(read(&hub, source), "OWNER/NAME[@REVISION]/CONFIG/SPLIT");
    }
    assert_fails(hub.folder("hf://datasets/o/n"), "/FOLDER");
    assert_fails(hub.folder(FOLDER), "not a folder with files");
    assert_fails(
        read(&hub, "hf://datasets/o/n/time/test"),
        "only: mini/validation, time/validation",
    );
    assert_fails(read(&hub, "hf://datasets/o/other/time/test"), "404");
}

#[test]
fn the_token_goes_to_the_hub_alone() {
    let server = two_shards();
    let (hub, cache) = connect(&server);
    read(&hub, SPLIT).unwrap();
    for (path, token) in &server.state().requests {
        assert_eq!(*token, (!path.starts_with("/storage/")).then(|| format!("Bearer {TOKEN}")));
    }
    server.state().faults.push_back(401);
    assert_fails(read(&hub, SPLIT), "HF_TOKEN");
    let mangled = Settings { token: Some(format!("{TOKEN}\nx")), ..settings(server.endpoint()) };
    assert_fails(read(&Hub::new(mangled, cache.path()), SPLIT), "HF_TOKEN");
}

#[test]
fn a_busy_hub_is_asked_again_but_not_for_ever() {
    let server = two_shards();
    let (hub, _cache) = connect(&server);
    server.state().faults.extend([503; 5]);
    assert_fails(read(&hub, SPLIT), "503");
    assert_eq!(WAITS.take(), [7; 4]);
    server.state().faults.extend([429, 500, 502, 429]);
    assert_eq!(read(&hub, SPLIT).unwrap().len(), 4);
    assert_eq!(WAITS.take(), [26, 2, 4, 26]);
}

#[test]
fn a_short_download_is_retried_and_never_kept() {
    let server = two_shards();
    let (hub, cache) = connect(&server);
    server.state().cuts_downloads_short = true;
    assert_fails(read(&hub, SPLIT), "cannot download time/validation-00000");
    assert_eq!(server.downloads(), 5);
    let kept =
        WalkDir::new(cache.path()).into_iter().flatten().filter(|entry| entry.path().is_file());
    assert_eq!(kept.count(), 1, "only the listing");
}

#[test]
fn the_cache_serves_when_the_hub_cannot() {
    let server = two_shards();
    let (hub, cache) = connect(&server);
    let offline =
        Hub::new(Settings { is_offline: true, ..settings(server.endpoint()) }, cache.path());
    assert_fails(read(&offline, SPLIT), "HF_HUB_OFFLINE");
    assert!(server.state().requests.is_empty());

    let rows = read(&hub, SPLIT).unwrap();
    assert_eq!(read(&offline, SPLIT).unwrap(), rows);

    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hangs_up.local_addr().unwrap());
    thread::spawn(move || hangs_up.incoming().for_each(drop));
    assert_eq!(read(&Hub::new(settings(endpoint), cache.path()), SPLIT).unwrap(), rows);
}

#[test]
fn a_folder_is_copied_cached_mended_and_updated() {
    let server = StandIn::start(&[
        ("files/a b/50% #1?.txt", b"one"),
        ("files/empty", b""),
        ("files/two.txt", b"two"),
        ("files2/other.txt", b"other"),
    ]);
    let (hub, _cache) = connect(&server);
    let folder = hub.folder(FOLDER).unwrap();
    assert_eq!(fs::read(folder.join("a b/50% #1?.txt")).unwrap(), b"one");

    fs::remove_file(folder.join("two.txt")).unwrap();
    server.state().faults.push_back(503);
    assert_eq!(hub.folder(FOLDER).unwrap(), folder);
    assert_eq!(server.downloads(), 3);

    server.state().files.insert("files/two.txt".into(), b"new".into());
    assert_eq!(fs::read(hub.folder(FOLDER).unwrap().join("two.txt")).unwrap(), b"new");
    assert_eq!(fs::read(folder.join("two.txt")).unwrap(), b"two");
    assert_eq!(server.downloads(), 4);
}

#[test]
fn a_listed_path_cannot_leave_the_cache() {
    for path in ["files/../../x", "files//x", "files/./x"] {
        let server = StandIn::start(&[(path, b"x")]);
        let (hub, _cache) = connect(&server);
        assert_fails(hub.folder(FOLDER), "out of the cache");
    }
    assert!(
        !super::HubFile { path: "x".into(), oid: "../x".into(), size: 0, commit: None }.is_safe()
    );
}
