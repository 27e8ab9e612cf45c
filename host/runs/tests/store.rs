use std::collections::HashSet;
use std::io::Read;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use soundstage_runs::store::{
    Destination, EpisodeResult, FORMAT, Manifest, Planned, Row, Run, RunWriter, is_run_folder, kind,
};
use tempfile::TempDir;

fn manifest(keys: &[&str]) -> Manifest {
    let episodes = keys.iter().map(|&key| Planned { key: key.into(), ..Planned::default() });
    Manifest { format: FORMAT, episodes: episodes.collect(), ..Manifest::default() }
}

fn started(keys: &[&str]) -> (TempDir, RunWriter) {
    let folder = TempDir::new().unwrap();
    let writer = RunWriter::create(&folder).unwrap();
    writer.set_manifest(&manifest(keys)).unwrap();
    (folder, writer)
}

/// Each planned episode's reason, or `-` if it has no row.
fn reasons(folder: &TempDir) -> Vec<String> {
    let run = Run::open(folder).unwrap();
    run.episodes().map(|(_, row)| row.map_or("-".into(), |row| row.reasons.concat())).collect()
}

#[track_caller]
fn assert_refused<T>(result: anyhow::Result<T>, why: &str) {
    let message = format!("{:#}", result.err().expect("a refusal"));
    assert!(message.contains(why), "{message}");
}

fn unpacked(path: &Path) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(fs::File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn the_last_row_of_a_planned_key_counts() {
    let (folder, writer) = started(&["b", "a", "c"]);
    for (key, reason) in [("a", "first"), ("stale", "x"), ("b", "only"), ("a", "second")] {
        writer.add_row(&Row::error(key, reason)).unwrap();
    }
    assert_eq!(reasons(&folder), ["only", "second", "-"]);
    assert_eq!(writer.rows()["a"], Row::error("a", "second"));
}

#[test]
fn results_cut_at_any_byte_resume() {
    let (folder, writer) = started(&["a", "b", "c"]);
    let path = folder.path().join("results.jsonl");
    writer.add_row(&Row::error("a", "kept")).unwrap();
    let first_end = fs::read(&path).unwrap().len();
    writer.add_row(&Row::error("b", "törn")).unwrap();
    drop(writer);
    let whole = fs::read(&path).unwrap();
    for cut in first_end..whole.len() {
        fs::write(&path, &whole[..cut]).unwrap();
        assert_eq!(reasons(&folder), ["kept", "-", "-"]);
        let writer = RunWriter::resume(&folder).unwrap();
        assert_eq!(writer.rows().len(), 1);
        writer.add_row(&Row::error("c", "new")).unwrap();
        assert_eq!(reasons(&folder), ["kept", "-", "new"]);
    }
}

#[test]
fn a_damaged_line_costs_only_its_episode() {
    let (folder, _store) = started(&["a", "b"]);
    let lines = format!("\0\0\0\n{}\n", json!(Row::error("b", "kept")));
    fs::write(folder.path().join("results.jsonl"), lines).unwrap();
    assert_eq!(reasons(&folder), ["-", "kept"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_row_that_meets_a_full_disk_is_not_counted() {
    let (folder, writer) = started(&["a", "b"]);
    let path = folder.path().join("results.jsonl");
    std::os::unix::fs::symlink("/dev/full", &path).unwrap();
    assert_refused(writer.add_row(&Row::error("a", "lost")), "--resume");
    assert!(writer.rows().is_empty());

    fs::remove_file(&path).unwrap();
    fs::write(&path, r#"{"key":"a","verd"#).unwrap();
    writer.add_row(&Row::error("b", "kept")).unwrap();
    assert_eq!(reasons(&folder), ["-", "kept"]);
}

#[test]
fn a_run_has_one_writer() {
    let (folder, writer) = started(&[]);
    assert_refused(RunWriter::resume(&folder), "another process");
    drop(writer);
    assert_refused(RunWriter::create(&folder), "not empty");
    RunWriter::resume(&folder).unwrap();
}

#[test]
fn a_writer_that_is_about_to_end_is_waited_for() {
    let (folder, writer) = started(&[]);
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(50));
        drop(writer);
    });
    RunWriter::resume(&folder).unwrap();
}

#[test]
fn a_run_is_continued_only_if_asked_and_only_by_its_own_kind() {
    let parent = tempfile::tempdir().unwrap();
    let open = |kind, resume| {
        Destination { kind, folder: Some(parent.path().join("run")), resume }.open("unused")
    };
    open(kind::SOCIETY, false).unwrap().set_manifest(&Manifest::new(kind::SOCIETY)).unwrap();
    assert_refused(open(kind::SOCIETY, false), "--resume");
    assert_refused(open(kind::BENCH, true), "a run of `society`, not of `bench`");
    open(kind::SOCIETY, true).unwrap();
}

#[test]
fn fresh_folders_never_collide() {
    let parent = TempDir::new().unwrap();
    let create = || RunWriter::create_fresh(&parent, "../a/b").unwrap().folder().to_owned();
    let folders: HashSet<_> = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(create))
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    assert_eq!(folders.len(), 8);
    assert!(folders.iter().all(|folder| folder.parent() == Some(parent.path())));
}

#[test]
fn a_run_killed_before_its_manifest_resumes_without_its_temporary_files() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("not/there");
    RunWriter::resume(&folder).unwrap().put_world("d", b"{}").unwrap();
    let strays = [folder.join(".soundstage-tmp-a"), folder.join("worlds/.soundstage-tmp-b")];
    strays.iter().for_each(|stray| fs::write(stray, "half").unwrap());
    assert!(!is_run_folder(&folder));

    RunWriter::resume(&folder).unwrap();
    assert_eq!(unpacked(&folder.join("worlds/d.json.gz")), "{}");
    assert!(!strays.iter().any(|stray| stray.exists()));
}

#[test]
fn foreign_folders_are_left_untouched() {
    for (name, why) in
        [("notes.txt", "no run to resume"), ("manifest.json", "not a run's manifest")]
    {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(name), "{}").unwrap();
        assert_refused(RunWriter::resume(&folder), why);
        assert_refused(RunWriter::create(&folder), "not empty");
        assert_refused(Run::open(&folder), "not a run folder");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_newer_format_is_refused() {
    let (folder, _store) = started(&[]);
    fs::write(folder.path().join("manifest.json"), json!({"format": FORMAT + 1}).to_string())
        .unwrap();
    assert_refused(Run::open(&folder), "upgrade soundstage");
    assert_refused(RunWriter::resume(&folder), "upgrade soundstage");
}

#[test]
fn a_world_is_stored_and_packed_once() {
    let (folder, writer) = started(&[]);
    assert_eq!(writer.put_world("ab12", b"first").unwrap(), "worlds/ab12.json.gz");
    let path = folder.path().join(writer.put_world("ab12", b"second").unwrap());
    assert_eq!(unpacked(&path), "first");
    let copy = writer.put_world("cd34", &fs::read(path).unwrap()).unwrap();
    assert_eq!(unpacked(&folder.path().join(copy)), "first");
}

#[test]
fn hostile_names_stay_inside_and_apart() {
    let (folder, writer) = started(&[]);
    let long = "é".repeat(500);
    let names =
        ["../../x", "/x", "a/b", "a\\b", "a_b", "A_b", "", "_", "..", "\0\n", &long, &long[2..]];
    let paths = names.map(|name| {
        let result = EpisodeResult { trace: Some(name.as_bytes()), ..Row::error("", "").into() };
        let planned = Planned { scenario: name.into(), ..Planned::default() };
        writer.add(&planned, result).unwrap().trace.unwrap()
    });
    for (name, path) in names.iter().zip(&paths) {
        assert_eq!(Path::new(path).parent(), Some(Path::new("traces")));
        assert_eq!(unpacked(&folder.path().join(path)), *name);
    }
    assert_eq!(
        paths.iter().map(|path| path.to_lowercase()).collect::<HashSet<_>>().len(),
        names.len()
    );
}

#[test]
fn a_journal_continues_after_a_torn_tail_or_a_cut() {
    let (folder, writer) = started(&[]);
    let path = folder.path().join("journals/k.jsonl");
    let mut journal = writer.journal("k").unwrap();
    journal.truncate(0).unwrap();
    assert!(!path.exists());
    journal.append(json!("a\nb")).unwrap();
    journal.append(json!(1234)).unwrap();
    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..whole.len() - 2]).unwrap();

    let mut journal = writer.journal("k").unwrap();
    assert_eq!(journal.entries(), [json!("a\nb")]);
    journal.append(json!(2)).unwrap();
    journal.append(json!(3)).unwrap();
    journal.truncate(2).unwrap();
    assert_eq!(writer.journal("k").unwrap().entries(), [json!("a\nb"), json!(2)]);
    journal.append(json!(4)).unwrap();
    assert_eq!(writer.journal("k").unwrap().entries(), journal.entries());

    writer.drop_journal("k").unwrap();
    writer.drop_journal("k").unwrap();
    assert!(writer.journal("k").unwrap().entries().is_empty());
}
