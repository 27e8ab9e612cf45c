use serde_json::{Value, json};
use soundstage_api::wire::ComponentInfo;
use soundstage_config::{Checker, Node, to_yaml};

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
        let pieces =
            ["a", "no", "1", " ", "\n", ": ", "#", "- ", "\"", "\\", "\t", "é", "\u{85}", "<<"];
        (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    }
    fn value(random: &mut fastrand::Rng, depth: u32) -> Value {
        match random.u32(..if depth == 0 { 4 } else { 6 }) {
            0 => json!([null, true, 7, -0.25, 1e300])[random.usize(..5)].clone(),
            1..4 => text(random).into(),
            4 => (0..random.u32(..4)).map(|_| value(random, depth - 1)).collect(),
            _ => (0..random.u32(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
        }
    }
    for seed in 0..3000 {
        let value = json!({"root": value(&mut fastrand::Rng::with_seed(seed), 3)});
        assert_eq!(read(&to_yaml(&value)), Ok(value.clone()), "{}", to_yaml(&value));
    }
}
