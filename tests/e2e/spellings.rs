//! Every kind of file that people save or type, in the ways that their programs save it.

use serde_json::{Value, json};

use crate::story::answer;
use crate::support::{Output, Sandbox, assert_mentions, scenario_file};

const TASK: &str = "Où est le café?";

/// A file, and the script that reads it as `$FILE` and ends with a line of JSON.
struct Kind<'a> {
    name: &'a str,
    text: &'a str,
    script: &'a str,
    /// A pointer into that JSON, and what must be there.
    result: (&'a str, Value),
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

/// All of its letters are where Latin-1 has them.
fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

impl Kind<'_> {
    fn read(&self, sandbox: &Sandbox, name: &str, contents: impl AsRef<[u8]>) -> Output {
        sandbox.write(name, contents);
        sandbox.shell(&format!("rm -rf runs; FILE='{name}'; {}", self.script))
    }

    #[track_caller]
    fn assert_reads_as(&self, sandbox: &Sandbox, name: &str, contents: impl AsRef<[u8]>) {
        let Output { stdout, stderr, .. } = self.read(sandbox, name, &contents);
        let last = stdout.lines().last().and_then(|line| line.parse::<Value>().ok());
        let (found, text) = (last.unwrap_or_default(), String::from_utf8_lossy(contents.as_ref()));
        let (pointer, expected) = &self.result;
        assert_eq!(found.pointer(pointer), Some(expected), "{name}: {text:?}\n{stdout}{stderr}");
    }

    #[track_caller]
    fn assert_reads(&self, sandbox: &Sandbox, contents: impl AsRef<[u8]>) {
        self.assert_reads_as(sandbox, self.name, contents);
    }

    #[track_caller]
    fn assert_refuses(&self, sandbox: &Sandbox, contents: impl AsRef<[u8]>, cause: &[&str]) {
        let output = self.read(sandbox, self.name, contents);
        assert_mentions(&(output.stdout + &output.stderr), cause);
    }

    #[track_caller]
    fn assert_reads_utf8(&self, sandbox: &Sandbox) {
        let windows = self.text.replace('\n', "\r\n");
        let unended = windows.strip_suffix("\r\n").unwrap();
        self.assert_reads(sandbox, self.text);
        self.assert_reads(sandbox, format!("\u{feff}{unended}"));
    }

    #[track_caller]
    fn assert_reads_every_encoding(&self, sandbox: &Sandbox) {
        self.assert_reads_utf8(sandbox);
        self.assert_reads(sandbox, utf16(&self.text.replace('\n', "\r\n"), u16::to_le_bytes));
        self.assert_reads(sandbox, utf16(self.text, u16::to_be_bytes));
    }

    /// Nothing in a file tells one legacy encoding from another, so none is guessed.
    #[track_caller]
    fn assert_reads_every_spelling(&self, sandbox: &Sandbox) {
        self.assert_reads_every_encoding(sandbox);
        let untidy = format!("\n{}\n  \n\n", self.text.replace('\n', " \n"));
        self.assert_reads_as(sandbox, &self.name.to_uppercase(), untidy);
        self.assert_refuses(sandbox, windows_1252(self.text), &["not UTF-8"]);
    }
}

fn pretty(json: &str) -> String {
    format!("{:#}\n", json.parse::<Value>().unwrap())
}

#[test]
fn a_scenario_file() {
    let (sandbox, text) = (Sandbox::new(), &pretty(&scenario_file("café", TASK)));
    let script = r#"soundstage show "$FILE" --json"#;
    let named = Kind { name: "a.json", text, script, result: ("/task", json!(TASK)) };
    named.assert_reads_every_spelling(&sandbox);
    named.assert_refuses(&sandbox, &utf16(text, u16::to_le_bytes)[2..], &["not UTF-8"]);
    named.assert_refuses(&sandbox, text.replace("\n}", ",\n}"), &["trailing comma at line"]);

    let script = r#"soundstage packs --plugins "$FILE"; soundstage list --json --no-builtin --plugins "$FILE""#;
    Kind { script, result: ("/0/summary", json!(TASK)), ..named }
        .assert_reads_every_spelling(&sandbox);
}

#[test]
fn a_trace() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", scenario_file("café", TASK));
    sandbox.run(&["run", "a.json", "--oracle", "--export", "trace.json"]).exits(0);
    let text = &pretty(&std::fs::read_to_string(sandbox.path("trace.json")).unwrap());
    let script = r#"soundstage judge "$FILE" --json"#;
    Kind { name: "trace.json", text, script, result: ("/0/verdict", json!("pass")) }
        .assert_reads_every_spelling(&sandbox);
}

#[test]
fn scenarios_in_json_lines() {
    let text = &format!("{}\n{}\n", scenario_file("thé", TASK), scenario_file("café", TASK));
    let script = r#"soundstage bench "$FILE" --dry-run --json"#;
    Kind { name: "a.jsonl", text, script, result: ("/1/scenario", json!("café")) }
        .assert_reads_every_spelling(&Sandbox::new());
}

#[test]
fn the_lines_of_play() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", scenario_file("a", TASK).replace("Done", "Là"));
    let text = &format!("{}\n{}\n", json!({"wait": 2}), answer("Là"));
    let script = r#"soundstage play a.json < "$FILE""#;
    let kind = Kind { name: "lines.jsonl", text, script, result: ("/verdict", json!("pass")) };
    kind.assert_reads_utf8(&sandbox);
    kind.assert_refuses(&sandbox, windows_1252(text), &["not UTF-8"]);
    let waited = |line: &str| kind.read(&sandbox, kind.name, line).stdout;
    assert_eq!(waited(r#"{"wait": "2.5"}"#), waited(r#"{"wait": 2.5}"#));
}

#[test]
fn a_dotenv_file() {
    let sandbox = Sandbox::new();
    sandbox.write("café/custom/a.json", scenario_file("found", TASK));
    sandbox.write("plain/custom/a.json", scenario_file("found", TASK));
    let (text, script) = ("WORKSPACE_PATH=café\n", "soundstage list --no-builtin --json");
    let kind = Kind { name: ".env", text, script, result: ("/0/id", json!("found")) };
    kind.assert_reads_every_encoding(&sandbox);
    kind.assert_reads(&sandbox, "\n# mine\rexport WORKSPACE_PATH = 'café' \r\r");
    kind.assert_reads(&sandbox, windows_1252("# clé\nWORKSPACE_PATH=plain\n"));
}

#[test]
fn a_system_prompt() {
    let (sandbox, text) = (Sandbox::new(), "Sois précis.\nBe brief.\n");
    // The key of an episode stands for all that its result depends on.
    let bench = ["bench", "tutorial_app", "--dry-run", "--json", "--system-prompt", text.trim()];
    let key = sandbox.run(&bench).exits(0).json()[0]["key"].take();
    let script = &format!(r#"soundstage {} "@$FILE""#, bench[..5].join(" "));
    let kind = Kind { name: "prompt.txt", text, script, result: ("/0/key", key) };
    kind.assert_reads_every_encoding(&sandbox);
    kind.assert_refuses(&sandbox, windows_1252(text), &["prompt.txt", "line 1 is not UTF-8"]);
}

#[test]
fn the_answers_to_an_interview() {
    let (sandbox, text) = (Sandbox::new(), &format!("{TASK}\ntutorial_app\n{}", "\n".repeat(20)));
    let script = r#"rm -f a.yaml; soundstage experiment build a --json < "$FILE""#;
    let kind =
        Kind { name: "a.txt", text, script, result: ("/experiment/description", json!(TASK)) };
    kind.assert_reads_utf8(&sandbox);
    kind.assert_refuses(&sandbox, windows_1252(text), &["not UTF-8"]);
}

/// An answer scores its weight if it has as many bytes as the one that is expected.
const ROWS: &str = "answer,expected,weight\nthé,\"a, b\",0.5\n007,008,1.5\n";
const SCORE: &str = "/variants/0/figures/score/mean";
const TRIAL: &str = r#"soundstage experiment run my-scenario --json --set evaluator=my-evaluator --set "dataset_id=$FILE""#;

fn laboratory() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_pack("laboratory");
    sandbox
}

#[test]
fn an_experiment() {
    let sandbox = laboratory();
    sandbox.write("données.csv", ROWS);
    let text = "factory_id: my-scenario\ninit_config:\n  dataset_id: données.csv\n  evaluator: my-evaluator\n";
    let script = r#"soundstage experiment run "$FILE" --json"#;
    let kind = Kind { name: "a.yaml", text, script, result: (SCORE, json!(1.0)) };
    kind.assert_reads_every_spelling(&sandbox);
    kind.assert_refuses(&sandbox, text.replace("  ", "\t"), &["a.yaml:3", "tabs"]);
    kind.assert_refuses(&sandbox, text.replacen(' ', "\u{a0}", 1), &["line 1", "no-break space"]);
}

#[test]
fn a_data_set_in_json() {
    let sandbox = laboratory();
    let first = json!({"answer": "thé", "expected": "a, b", "weight": 0.5});
    let second = json!({"answer": "007", "expected": "008", "weight": 1.5});
    let (lines, array) =
        (format!("{first}\n{second}\n"), format!("{:#}\n", json!([first, second])));
    let kind = Kind { name: "a.jsonl", text: &lines, script: TRIAL, result: (SCORE, json!(1.0)) };
    kind.assert_reads_every_spelling(&sandbox);
    kind.assert_reads(&sandbox, &array);
    kind.assert_reads_as(&sandbox, "a.json", &lines);
    kind.assert_reads_as(&sandbox, "a.json", utf16(&array, u16::to_le_bytes));
    kind.assert_reads_as(&sandbox, "a.json", json!({"v": 1, "rows": [first, second]}).to_string());
    kind.assert_refuses(&sandbox, "", &["a.jsonl has no rows"]);
}

#[test]
fn a_data_set_in_csv() {
    let sandbox = laboratory();
    let kind = Kind { name: "a.csv", text: ROWS, script: TRIAL, result: (SCORE, json!(1.0)) };
    kind.assert_reads_every_spelling(&sandbox);
    kind.assert_reads(&sandbox, "sep=;\nAnswer;Expected;Weight\nthé;a, b;0,5\n007;008;1,5\n;;\n");
    kind.assert_reads(&sandbox, format!("Results,,\n{}", ROWS.replace("0.5", "50%")));
    kind.assert_refuses(&sandbox, format!("{ROWS}Total,,2\n"), &["a.csv:4", "row of totals"]);
    let doubtful = "answer,expected,weight\na,b,\"1,500\"\n";
    kind.assert_refuses(&sandbox, doubtful, &["a.csv:2", "1500 or 1.5"]);
    kind.assert_refuses(&sandbox, "answer,expected\n", &["a.csv has no rows"]);
}

const CONFIG: &str =
    "env_modules:\n  - module_type: AdvancedEnv\nagents:\n  - agent_type: CommonerAgent\n";
const STEPS: &str = "start_t: 2025-01-13T08:00:00 # été\nsteps:\n  - type: run\n    num_steps: 2\n";

fn society(config: &str, steps: &str) -> String {
    format!(
        "soundstage society run --config {config} --steps {steps} --out runs --no-replay
        soundstage society show runs --agent 7 --json"
    )
}

#[test]
fn a_societys_config_and_steps() {
    let (sandbox, text) = (Sandbox::new(), &format!("{CONFIG}    kwargs: {{id: 7, name: Zoë}}\n"));
    sandbox.write("steps.yaml", STEPS);
    let script = &society("$FILE", "steps.yaml");
    Kind { name: "a.yaml", text, script, result: ("/name", json!("Zoë")) }
        .assert_reads_every_spelling(&sandbox);

    sandbox.write("config.yaml", text);
    let (script, end) = (&society("config.yaml", "$FILE"), json!("2025-01-13T08:00:02"));
    let kind = Kind { name: "b.yml", text: STEPS, script, result: ("/current_time", end) };
    kind.assert_reads_every_spelling(&sandbox);
    let ambiguous = STEPS.replace("2025-01-13T", "01/02/2025 ");
    kind.assert_refuses(&sandbox, ambiguous, &["b.yml:1", "2025-01-02 or 2025-02-01"]);
    kind.assert_reads(&sandbox, STEPS.replace("2025-01-13T", "13/01/2025 "));
}

#[test]
fn a_societys_profiles() {
    let sandbox = Sandbox::new();
    sandbox.write("steps.yaml", STEPS);
    let text = "id,name,appetite,age\n3,Al,1,\n7,\"Lée, Jo\",0.5,41\n";
    let script = &format!(
        "echo \"{CONFIG}    profiles: $FILE\" > config.yaml; {}",
        society("config.yaml", "steps.yaml")
    );
    let profile = json!({"id": 7, "name": "Lée, Jo", "appetite": 0.5, "age": 41});
    let kind = Kind { name: "a.csv", text, script, result: ("/profile", profile) };
    kind.assert_reads_every_spelling(&sandbox);
    kind.assert_reads(&sandbox, "ID\tName\tAppetite\tage\r7\t Lée, Jo\t0,5\t41\r");
    kind.assert_reads(&sandbox, "Village;;;\n\nid;name;appetite;age\n7.0;Lée, Jo;50%;41\n");
    kind.assert_refuses(&sandbox, format!("{text},Total,1.5,\n"), &["a.csv:4", "row of totals"]);
    kind.assert_refuses(&sandbox, "7,Al,1\n8,Bo,2\n", &["a.csv:1", "must name the columns"]);
}
