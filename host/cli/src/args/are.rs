//! ARE's spellings of flags, rewritten as ours before the command line is read.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

/// Once underscores have become dashes. An empty name makes the value a positional argument.
const RENAMED: [(&str, &str); 21] = [
    ("-s", ""),
    ("--scenario-id", ""),
    ("--scenario-file", ""),
    ("--hf-url", ""),
    ("-d", ""),
    ("--dataset", ""),
    ("-mp", "--provider"),
    ("--model-provider", "--provider"),
    ("--judge-model-provider", "--judge-provider"),
    ("--num-runs", "--runs"),
    ("--kwargs", "--config"),
    ("--scenario-kwargs", "--config"),
    ("--scenario-timeout", "--max-time"),
    ("--max-concurrent-scenarios", "--jobs"),
    ("--simulated-generation-time-mode", "--thinking"),
    ("--a2a-app-prop", "--a2a"),
    ("--a2a-app-agent", "--a2a-agent"),
    ("--a2a-model-provider", "--a2a-provider"),
    ("--enable-caching", "--resume"),
    ("--output-dir", "--out"),
    ("-e", "--export"),
];

/// Together they are the address of a data set on the hub.
const HUB_PARTS: [&str; 4] = ["--hf-dataset", "--hf-revision", "--hf-config", "--hf-split"];

/// The flags that may come before the command, and have a value.
const GLOBAL_VALUES: [&str; 7] = [
    "--plugins",
    "--workspace",
    "--log-level",
    "--log_level",
    "--allow-read",
    "--allow-write",
    "--allow-env",
];

pub fn translate(args: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let args: Vec<OsString> = args.into_iter().collect();
    let (is_run, is_page) = match command(&args) {
        Some(name @ ("run" | "gui")) => (true, name == "gui"),
        Some("bench" | "judge") => (false, false),
        _ => return args,
    };

    let is_from_hub = args.iter().any(|word| {
        word.to_str().is_some_and(|word| word.replace('_', "-").starts_with("--hf-dataset"))
    });
    let (mut ours, mut hub, mut folder, mut exports) = (Vec::new(), HashMap::new(), None, false);
    let (mut dataset, mut config) = (None, None);
    let mut words = args.into_iter().peekable();
    while let Some(word) = words.next_if(|word| word != "--") {
        let Some(flag) = word.to_str().filter(|word| word.starts_with('-')) else {
            ours.push(word);
            continue;
        };
        let (name, attached) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(OsString::from(value))));
        let dashed = name.replace('_', "-");
        let name =
            RENAMED.iter().find(|(theirs, _)| *theirs == dashed).map_or(&*dashed, |(_, ours)| ours);
        let mut value = || {
            attached
                .clone()
                .or_else(|| words.next_if(|next| !next.as_encoded_bytes().starts_with(b"-")))
        };
        match name {
            "" => {
                dataset = Some(ours.len());
                ours.extend(value());
            }
            "--list-scenarios" => {
                let command = ours.iter_mut().rfind(|word| *word == "run");
                command.into_iter().for_each(|word| *word = "list".into());
            }
            "--out" if is_run && !is_page => folder = value(),
            // ARE's takes no value, and writes to the output folder.
            "--export" if is_run => match if flag == "-e" { None } else { value() } {
                Some(file) => ours.extend(["--export".into(), file]),
                None => exports = true,
            },
            // In ARE's benchmark, a config is a folder of the data set, and usually a capability.
            "--config" if !is_run => {
                let value = value().unwrap_or_default();
                let is_json = value.to_string_lossy().trim_start().starts_with('{');
                if is_json {
                    ours.extend(["--config".into(), value]);
                } else {
                    config = Some(value);
                }
            }
            _ if HUB_PARTS.contains(&name) || name == "--split" && is_from_hub => {
                hub.insert(
                    name.replace("--split", "--hf-split"),
                    value().unwrap_or_default().to_string_lossy().into_owned(),
                );
            }
            _ if !name.starts_with("--") => ours.push(word),
            _ => ours.push(
                attached.map_or(name.into(), |value| [name.into(), value].join("=".as_ref())),
            ),
        }
    }
    if let Some(config) = config {
        let inside = |dataset: &OsString| Path::new(dataset).join(&config);
        match dataset.and_then(|at| ours.get_mut(at)).filter(|dataset| inside(dataset).is_dir()) {
            Some(dataset) => *dataset = inside(dataset).into(),
            None => ours.extend(["--capability".into(), config]),
        }
    }
    if let Some(folder) =
        folder.or(exports.then(|| ".".into())).filter(|_| !ours.contains(&"--export".into()))
    {
        ours.extend(["--export".into(), [folder, "/".into()].join("".as_ref())]);
    }
    ours.extend(hub_addresses(&hub).into_iter().map(OsString::from));
    ours.extend(words);
    ours
}

/// The first word that is neither a flag nor a flag's value.
fn command(args: &[OsString]) -> Option<&str> {
    let takes_value = |flag: &OsString| GLOBAL_VALUES.iter().any(|global| flag == global);
    let is_flag = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    args.windows(2).find(|pair| !takes_value(&pair[0]) && !is_flag(&pair[1]))?[1].to_str()
}

/// With no config, ARE runs the five capabilities.
fn hub_addresses(parts: &HashMap<String, String>) -> Vec<String> {
    let [Some(dataset), revision, config, split] = HUB_PARTS.map(|part| parts.get(part)) else {
        return Vec::new();
    };
    let revision = revision.map(|revision| format!("@{revision}")).unwrap_or_default();
    let configs =
        config.map_or(soundstage_scenarios::datasets::CAPABILITIES.to_vec(), |config| vec![config]);
    let split = split.map_or("validation", String::as_str);
    configs
        .iter()
        .map(|config| format!("hf://datasets/{dataset}{revision}/{config}/{split}"))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn rewrites_ares_flags_and_leaves_ours() {
        let cases = [
            ("run -s x -o --output_dir out -e", "run x -o --export out/"),
            (
                "run --scenario-file=a.json --export --kwargs {}",
                "run a.json --config {} --export ./",
            ),
            (
                "run x --export t.json -mp local --model-arg top_p=1",
                "run x --export t.json --provider local --model-arg top_p=1",
            ),
            (
                "bench -d data --config time --num_runs=3 --output_dir o",
                "bench data --runs=3 --out o --capability time",
            ),
            ("bench --config args -d src", "bench src/args"),
            (
                "bench --hf-dataset a/b --hf-config mini -l 2",
                "bench -l 2 hf://datasets/a/b/mini/validation",
            ),
            ("bench --split t --hf_dataset=a/b --hf-config c", "bench hf://datasets/a/b/c/t"),
            ("bench -d retail --split test", "bench retail --split test"),
            ("gui -s x -mp local", "gui x --provider local"),
            ("run --list-scenarios --json", "list --json"),
            ("bench -- -s", "bench -- -s"),
            ("report a b --out run", "report a b --out run"),
            ("--plugins run --json bench -d a --out b", "--plugins run --json bench a --out b"),
            ("list --tags a_b -s", "list --tags a_b -s"),
        ];
        for (theirs, ours) in cases {
            let translated =
                super::translate(format!("soundstage {theirs}").split(' ').map(Into::into));
            assert_eq!(translated[1..].join(" ".as_ref()), ours);
        }
    }
}
