//! Files and folders, through the public API.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use soundstage_scenarios::are::MAX_BYTES;
use soundstage_scenarios::datasets::{
    Record, capability, default_files, files_folder, is_source, read,
};
use tempfile::TempDir;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.parquet"))
}

fn write(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn records(source: &Path) -> anyhow::Result<Vec<Record>> {
    let mut records = Vec::new();
    read(source.to_str().unwrap(), Path::new("unused"), &mut |record| {
        records.push(record);
        ControlFlow::Continue(())
    })?;
    Ok(records)
}

/// Checks each record's place after `source`, and a part of its text or its error.
#[track_caller]
fn assert_reads(source: &Path, expected: &[(&str, Result<&str, &str>)]) {
    let records = records(source).unwrap();
    assert_eq!(records.len(), expected.len(), "{records:?}");
    for (record, (place, expected)) in records.iter().zip(expected) {
        assert_eq!(
            record.source.replace('\\', "/"),
            format!("{}{place}", source.display()).replace('\\', "/")
        );
        match (&record.bytes, expected) {
            (Ok(bytes), Ok(part)) if String::from_utf8_lossy(bytes).contains(part) => {}
            (Err(error), Err(part)) if format!("{error:#}").contains(part) => {}
            _ => panic!("expected {expected:?}, got {record:?}"),
        }
    }
}

#[test]
fn parquet_is_read_in_each_type_encoding_and_codec() {
    for name in ["snappy", "zstd_large_string", "gzip_binary", "plain_required", "scenario_column"]
    {
        let rows = [("#1", Ok(r#""a""#)), ("#2", Ok(r#""b""#)), ("#3", Ok(r#""c""#))];
        assert_reads(&fixture(name), &rows);
    }
}

#[test]
fn unusable_parquet_says_why() {
    let null = [("#1", Ok(r#""a""#)), ("#2", Err("is null")), ("#3", Ok(r#""c""#))];
    assert_reads(&fixture("null"), &null);
    assert_reads(&fixture("no_data"), &[("", Err("only: question, answer"))]);
    assert_reads(&fixture("struct_data"), &[("", Err("strings or binary"))]);
    assert_reads(&fixture("brotli"), &["#1", "#2", "#3"].map(|row| (row, Err("snappy, zstd"))));
}

#[test]
fn a_damaged_row_group_costs_only_its_own_rows() {
    let mut bytes = fs::read(fixture("plain_required")).unwrap();
    bytes[4..20].fill(0xff);
    let folder = TempDir::new().unwrap();
    let rows = [("#1", Err("as Parquet")), ("#2", Err("as Parquet")), ("#3", Ok(r#""c""#))];
    assert_reads(&write(&folder, "x.parquet", bytes), &rows);
}

#[test]
fn no_damaged_byte_panics_or_hides_a_row() {
    let folder = TempDir::new().unwrap();
    for name in ["snappy", "zstd_large_string", "plain_required"] {
        let whole = fs::read(fixture(name)).unwrap();
        for at in 0..whole.len() {
            let flipped = [0x01, 0x7e, 0xff].map(|bits| {
                let mut bytes = whole.clone();
                bytes[at] ^= bits;
                bytes
            });
            for bytes in flipped.iter().map(Vec::as_slice).chain([&whole[..at]]) {
                let records = records(&write(&folder, "x.parquet", bytes)).unwrap();
                let is_one_error = matches!(&records[..], [Record { bytes: Err(_), .. }]);
                assert!(records.len() == 3 || is_one_error, "{name} at {at}: {records:?}");
            }
        }
    }
}

#[test]
fn lines_hold_scenarios_bare_or_wrapped() {
    let text = "\u{feff}{\"n\":1}\r\n \r\n{\"data\":\"{\\\"n\\\":3}\"}\n{\"scenario\": {\"n\":4}}\n\
                {\"data\":null}\n[1]\n{\"n\":\n{\"n\":8}";
    let folder = TempDir::new().unwrap();
    for path in [write(&folder, "x.jsonl", text), write(&folder, "x.jsonl.gz", gzip(text))] {
        let read = records(&path).unwrap().into_iter().map(|record| {
            let line = record.source.rsplit(':').next().unwrap().to_owned();
            let text =
                record.bytes.map_or("error".into(), |bytes| String::from_utf8(bytes).unwrap());
            format!("{line} {text}")
        });
        let expected = [
            r#"1 {"n":1}"#,
            r#"3 {"n":3}"#,
            r#"4 {"n":4}"#,
            "5 error",
            "6 error",
            "7 error",
            r#"8 {"n":8}"#,
        ];
        assert_eq!(read.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn gzip_that_is_cut_short_ends_in_an_error() {
    let folder = TempDir::new().unwrap();
    let bytes = gzip("{}\n");
    let path = write(&folder, "x.jsonl.gz", &bytes[..bytes.len() - 4]);
    assert_reads(&path, &[(":1", Ok("{}")), (":2", Err("download the file again"))]);
}

#[test]
fn an_overlong_line_costs_only_itself() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("x.jsonl");
    let mut file = File::create(&path).unwrap();
    file.seek(SeekFrom::Start(MAX_BYTES + 10)).unwrap();
    file.write_all(b"\n{}\n").unwrap();
    assert_reads(&path, &[(":1", Err("longer than the limit")), (":2", Ok("{}"))]);
}

#[test]
fn a_folder_is_read_in_depth_by_name() {
    let folder = TempDir::new().unwrap();
    for name in ["c.json", "b/z.jsonl", "a.JSON", ".hidden.json", ".git/x.json", "README.md"] {
        write(&folder, name, "{}");
    }
    write(&folder, "b/y.parquet", "not Parquet");
    let expected = [
        ("/a.JSON", Ok("{}")),
        ("/b/y.parquet", Err("as Parquet")),
        ("/b/z.jsonl:1", Ok("{}")),
        ("/c.json", Ok("{}")),
    ];
    assert_reads(folder.path(), &expected);
}

#[cfg(unix)]
#[test]
fn bad_links_are_records() {
    let folder = TempDir::new().unwrap();
    for (name, target) in [(".#lock.json", "gone"), ("broken.json", "gone"), ("loop", ".")] {
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    }
    assert_reads(
        folder.path(),
        &[("/broken.json", Err("cannot open")), ("/loop", Err("links back"))],
    );
}

#[test]
fn reading_stops_on_break() {
    let mut seen = 0;
    let mut stop = |_| {
        seen += 1;
        ControlFlow::Break(())
    };
    read(fixture("snappy").to_str().unwrap(), Path::new("unused"), &mut stop).unwrap();
    assert_eq!(seen, 1);
}

#[test]
fn a_missing_or_empty_source_is_an_error() {
    let folder = TempDir::new().unwrap();
    let error = |path: &Path| format!("{:#}", records(path).unwrap_err());
    assert!(
        error(&folder.path().join("x.json")).ends_with("x.json: there is no such file or folder")
    );
    for empty in [write(&folder, "x.jsonl", "\n"), fixture("no_rows"), folder.path().into()] {
        assert!(error(&empty).contains("holds no scenarios"));
    }
}

#[test]
fn only_nearby_folders_tell_the_capability() {
    let folder = TempDir::new().unwrap();
    let told = |path: &Path| records(path).unwrap().remove(0).capability;
    let near = write(&folder, "Time_Sensitivity/validation/x.json", "{}");
    assert_eq!(told(&near).as_deref(), Some("time"));
    let far = write(&folder, "search/work/data/x.json", "{}");
    assert_eq!(told(&far), None);
    assert_eq!(told(&folder.path().join("search")).as_deref(), Some("search"));
}

#[test]
fn names_are_told_apart() {
    assert!(["hf://x", "gone.jsonl.gz", "gone.parquet", "."].into_iter().all(is_source));
    assert!(!is_source("scenario_tutorial"));
    assert_eq!(
        ["Search", "time-sensitivity", "mini"].map(capability),
        [Some("search"), Some("time"), None]
    );
    assert_eq!(files_folder("my/files", Path::new("unused")).unwrap(), Path::new("my/files"));
    let gaia2 = "hf://datasets/meta-agents-research-environments/gaia2@v1/mini/validation";
    assert!(default_files(gaia2).unwrap().ends_with("/gaia2_filesystem/demo_filesystem"));
    let translated = "hf://datasets/facebook/omnilingual-gaia2/spa_Latn_search/test";
    assert_eq!(default_files(translated), default_files(gaia2));
    assert_eq!(default_files("hf://datasets/other/gaia2/mini/validation"), None);
}
