//! Runs the manual: the `sh` blocks of each page, in order, in one sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use crate::models::by_step;
use crate::support::{ROOT, Sandbox, assert_mentions};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = files_under(&Path::new(ROOT).join("docs"));
    let paths = docs.into_iter().chain([Path::new(ROOT).join("README.md")]);
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn shell_blocks(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```sh\n").skip(1).map(|rest| rest.split("\n```").next().unwrap())
}

fn builds_a_pack(block: &str) -> bool {
    block.contains("cargo ") || block.contains("soundstage install")
}

/// A block may need what an earlier one made, so a page is left at the first that is not `wanted`.
/// Those of the README stand alone.
fn run_page(path: &Path, page: &str, wanted: impl Fn(&str) -> bool) {
    let sandbox = Sandbox::new();
    let reached =
        shell_blocks(page).take_while(|block| wanted(block) || path.ends_with("README.md"));
    for block in reached.filter(|block| wanted(block)) {
        println!("{}:\n{block}", path.display());
        sandbox.shell(block).exits(0);
    }
}

#[test]
fn the_commands_that_need_no_compiler_work() {
    for (path, page) in pages() {
        run_page(&path, &page, |block| !builds_a_pack(block));
    }
}

#[test]
fn the_benchmark_guides_ci_job_stops_a_bad_model() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/guides/benchmarks.md")).unwrap();
    let (before, rest) = page.split_once("\n```yaml\n").unwrap();
    let sandbox = Sandbox::new();
    shell_blocks(before).for_each(|block| drop(sandbox.shell(block).exits(0)));
    let job = rest.split("\n```").next().unwrap();
    let steps = Vec::from_iter(job.split(" run: ").skip(1).map(|step| {
        step.split("\n  env:").next().unwrap().trim_start_matches('>').replace('\n', " ")
    }));

    let model = by_step(|_, request| request.reply("I cannot help. Goodbye.", &[]));
    let url = model.url();
    let run = |step: usize| {
        let variables = format!(
            "MODEL=bad OPENAI_API_KEY=none OPENAI_BASE_URL={url} GITHUB_STEP_SUMMARY=summary.md"
        );
        sandbox.shell(&format!("export {variables}\n{}", steps[step]))
    };
    assert_mentions(&run(0).exits(1).stdout, &["FAIL --min-pass", "FAIL --baseline"]);
    run(1).exits(0);
    let read = |file| fs::read_to_string(sandbox.path(file)).unwrap();
    assert_mentions(&read("junit.xml"), &[r#"<testsuite name="runs/ci" tests="28""#]);
    assert_mentions(&read("summary.md"), &["## runs/ci"]);
}

#[test]
#[ignore = "builds packs for release"]
fn the_commands_that_build_packs_work() {
    for (path, page) in pages().iter().filter(|(_, page)| shell_blocks(page).any(builds_a_pack)) {
        run_page(path, page, |_| true);
    }
}

#[test]
fn every_link_to_a_file_leads_to_one() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn the_map_of_crates_has_each_one_below_all_that_it_depends_on() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `host/")?.split('`').next());
    let map: Vec<_> = rows.collect();
    let folders = fs::read_dir(Path::new(ROOT).join("host")).unwrap().map(|it| it.unwrap().path());
    let crates: Vec<_> = folders.filter(|folder| folder.join("Cargo.toml").exists()).collect();
    assert_eq!(crates.len(), map.len());
    let place = |name: &str| map.iter().position(|row| *row == name);
    for folder in crates {
        let name = folder.file_name().unwrap().to_str().unwrap();
        assert!(place(name).is_some(), "the map lacks host/{name}");
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        for ours in manifest.lines().filter_map(|line| line.strip_prefix("soundstage-")) {
            let used = ours.split(['.', ' ']).next().unwrap();
            assert!(place(used) <= place(name), "host/{name} uses host/{used}, which is below it");
        }
    }
}

#[test]
fn each_box_of_the_diagram_is_in_the_code_once() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let diagram = page.split("```mermaid").nth(1).unwrap().split("```").next().unwrap();
    let files = [
        files_under(&Path::new(ROOT).join("host")),
        vec![Path::new(ROOT).join("plugin-api/src/abi.rs")],
    ]
    .concat();
    let sources = files.iter().filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let sources: Vec<_> = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let defining = |kinds: &[&str], name: &str| {
        let starts: Vec<_> = kinds
            .iter()
            .flat_map(|kind| [' ', '<', '(', ':'].map(|next| format!("{kind} {name}{next}")))
            .collect();
        Vec::from_iter(
            sources.iter().filter(|text| starts.iter().any(|start| text.contains(start))),
        )
    };
    // A door is in `([ ])`, and a group's title follows a space.
    let boxes =
        diagram.split_whitespace().filter_map(|word| word.split_once('[')?.1.strip_suffix(']'));
    let boxes: Vec<_> = boxes.collect();
    assert!(boxes.len() > 10);
    for name in boxes {
        let found = match name.split_once("::") {
            Some((owner, method)) => {
                let is_its = |text: &&&String| text.contains(&format!("impl {owner} {{"));
                defining(&["pub fn"], method).iter().filter(is_its).count()
            }
            None => defining(&["struct", "trait", "fn"], name).len(),
        };
        assert_eq!(found, 1, "{name}");
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    for (path, _) in pages().iter().filter(|(path, _)| !path.ends_with("README.md")) {
        let link = format!("({})", path.strip_prefix(ROOT).unwrap().display()).replace('\\', "/");
        assert!(readme.contains(&link), "the README lacks {link}");
    }
}
