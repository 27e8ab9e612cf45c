use serde_json::{Value, json};
use soundstage_api::wire::ComponentInfo;
use soundstage_formats::config::{Checker, Node, to_yaml, unix_seconds};

fn read(text: &str) -> Result<Value, String> {
    Node::parse("f", text).map(|node| node.to_value()).map_err(|fault| fault.to_string())
}

fn check(text: &str) -> Result<Value, String> {
    let part = json!({"format": "component", "x-group": "part"});
    let schema = json!({"type": "object", "required": ["name"], "properties": {
        "name": {"type": "string"},
        "heat": {"type": "number", "minimum": 0, "maximum": 2, "default": 0.5},
        "loud": {"type": ["boolean", "null"]},
        "mode": {"$ref": "#/$defs/Mode"},
        "parts": {"type": "array", "items": part},
    }, "$defs": {"Mode": {"oneOf": [{"const": "fast"}, {"enum": ["thorough"]}]}}});
    let (id, group) = ("gear".into(), "part".into());
    let gear = ComponentInfo { id, group, config: schema.clone(), ..ComponentInfo::default() };
    let node = Node::parse("f", text).unwrap();
    Checker::new([&gear]).check_settings(&node, &gear).map_err(|faults| faults.to_string())
}

#[test]
fn aliases_merges_and_json_are_read() {
    let merged = read("a: &a {x: 1, y: 2}\nb: {<<: *a, y: '3'}").unwrap();
    assert_eq!(merged["b"], json!({"x": 1, "y": "3"}));
    let json = "\u{feff}{\r\n\t\"a\":[1e3,\"\\ud83d\\ude00\\\\ud83d\\/\"]\r\n}";
    assert_eq!(read(json).unwrap(), json!({"a": [1000.0, "😀\\ud83d/"]}));
}

#[test]
fn unreadable_files_are_refused_with_their_line() {
    let doubling = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    for (text, expected) in [
        ("a: 1\na: 2".into(), "f:2: the key `a` is given twice"),
        ("a: 1\nb: c: d".into(), "f:2: this is not YAML"),
        ("a: 1\n---\nb: 2".into(), "f:3: a second document"),
        ("a: !!python/object:os.system {}".into(), "f:1: the tag"),
        ("a: 1\0\nb: 2".into(), "holds a NUL"),
        ("a: &a [*a]".into(), "f:1: this alias"),
        ("- ".repeat(100_000), "more than 64 deep"),
        ("a0: &a0 x\n".to_owned() + &doubling.collect::<String>(), "more than 1000000 values"),
    ] {
        let fault = read(&text).unwrap_err();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn the_schema_decides_what_a_bare_word_means() {
    let checked = check("name: 3.10\nloud: no").unwrap();
    assert_eq!(checked, json!({"name": "3.10", "heat": 0.5, "loud": false}));
}

#[test]
fn a_number_or_a_truth_value_may_be_written_as_text() {
    let checked = check("name: '3'\nheat: '1.250'\nloud: 'True'").unwrap();
    assert_eq!(checked, json!({"name": "3", "heat": 1.25, "loud": true}));
    assert_eq!(check("name: a\nheat: 25%").unwrap()["heat"], 0.25);
    assert!(check("name: a\nheat: '3'").unwrap_err().contains("from 0 to 2"));
    assert!(check("name: a\nheat: 1,250").unwrap_err().contains("may mean 1250 or 1.25"));

    let read = |node: Node, schema| Checker::new([]).check(&node, &schema).ok();
    let (whole, file) = (json!({"type": "integer"}), |text| Node::parse("f", text).unwrap());
    assert_eq!(read(file("100,200"), whole.clone()), Some(json!(100_200)));
    assert_eq!(read(Node::of_words("--set", "100,200").unwrap(), whole.clone()), None);
    assert_eq!(read(file("'3'"), json!({"anyOf": [whole, {"type": "string"}]})), Some(json!("3")));
}

#[test]
fn a_date_is_read_if_it_can_mean_only_one_day() {
    let forms = "2025-01-13T20:00:00|2025/1/13 20:00|13.01.2025 20:00:00|1/13/2025 8:00 PM|13-Jan-2025 20:00Z|\
        January 13th, 2025 at 8:00pm|Mon, 13 Jan 2025 20:00:00 GMT|13/01/2025 21:00 +01:00|\
        2025-01-13 20:00:00 UTC|2025年1月13日 20:00";
    for text in forms.split('|') {
        assert_eq!(unix_seconds(text).unwrap(), 1_736_798_400.0, "{text}");
    }
    assert_eq!(unix_seconds("01/01/1970").unwrap(), 0.0);
    let doubt = unix_seconds("03/04/2025").unwrap_err().to_string();
    assert!(doubt.contains("may mean 2025-03-04 or 2025-04-03"), "{doubt}");
    let bad = "13/01/25|30.02.2025|Tue 13 Jan 2025|13 Jan 2025 8:00 CET|2025-01-13T08:00[Asia/Tokyo]|Jan 2025|:";
    for text in bad.split('|') {
        assert!(unix_seconds(text).is_err(), "{text}");
    }
}

#[test]
fn every_fault_has_its_line_and_the_nearest_name() {
    let faults = check("nmae: a\nheat: 99\nmode: thorugh\nparts:\n- gaer\n- gear").unwrap_err();
    let expected = "\
f:1: unknown key `nmae`; did you mean `name`?
f:2: `heat` must be a number from 0 to 2, not `99`
f:3: `mode` must be one of `fast`, `thorough`, not `thorugh`; did you mean `thorough`?
f:5: no pack has the part `gaer`; did you mean `gear`?
f:6: `parts.1.name` is missing; it must be text";
    assert_eq!(faults, expected);
}

#[test]
fn a_list_of_attributes_means_the_same_as_a_mapping() {
    let listed = "
- {attribute: name, factory_id: null, factory_init: false, init_config: outer}
- attribute: parts
  factory_id: gear
  init_config:
  - {attribute: parts, factory_id: gear, init_config: [{attribute: name, init_config: inner}]}";
    let mapped = "name: outer\nparts: [{factory_id: gear, init_config: {name: inner}}]";
    assert_eq!(check(listed).unwrap(), check(mapped).unwrap());
}

#[test]
fn what_is_written_reads_back() {
    fn text(random: &mut fastrand::Rng) -> String {
        let groups: [&[&str]; 5] = [
            &[
                "a",
                "é",
                "😀",
                " ",
                "  ",
                "\n",
                "\n\n",
                "\t",
                &"k".repeat(1020),
                &"two words ".repeat(9),
            ],
            &["no", "y", "true", "NULL", "~", "2026-01-05", "T08:00:00", "nan", "inf", "Infinity"],
            &["1", "0", "-", "+", ".", "e3", "0x", "_", ":", ","],
            &[
                ": ", "#", "- ", "? ", "\"", "'", "\\", "<<", "---", "...", "|", ">", "[", "{",
                "&", "*", "!", "%",
            ],
            &[
                "\0", "\r", "\u{1b}", "\u{7f}", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}",
                "\u{ffff}",
            ],
        ];
        let (one, other) = (random.choice(groups).unwrap(), random.choice(groups).unwrap());
        let pieces = [one, other].concat();
        (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    }
    fn value(random: &mut fastrand::Rng, depth: u32) -> Value {
        match random.u32(..if depth == 0 { 4 } else { 6 }) {
            0 => {
                json!([null, true, 7, u64::MAX, 2.0, -0.25, 1e300, 1e-7])[random.usize(..8)].clone()
            }
            1..4 => text(random).into(),
            4 => (0..random.u32(..4)).map(|_| value(random, depth - 1)).collect(),
            _ => (0..random.u32(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
        }
    }
    for seed in 0..20_000 {
        let value = value(&mut fastrand::Rng::with_seed(seed), 3);
        assert_eq!(read(&to_yaml(&value)), Ok(value.clone()), "{}", to_yaml(&value));
    }
}
