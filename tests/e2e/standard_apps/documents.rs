//! `read_document`, on files that other libraries have written.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::session::{Session, World, file_tree};

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/standard_apps/documents");
    fs::read(folder.join(name)).unwrap()
}

fn holding(files: &[(&str, &[u8])]) -> Session {
    let names: Vec<_> = files.iter().map(|(name, _)| *name).collect();
    let world = World::new().app("Files", file_tree(&names));
    files.iter().fold(world, |world, (name, content)| world.supply(name, content)).play()
}

fn read_in(world: &mut Session, name: &str) -> Result<String, String> {
    let text =
        world.try_call("Files__read_document", json!({"file_path": name, "max_lines": 0}))?;
    Ok(text.as_str().unwrap().into())
}

fn read(name: &str, content: &[u8]) -> Result<String, String> {
    read_in(&mut holding(&[(name, content)]), name)
}

#[test]
fn each_format_gives_its_text() {
    let expected = [
        ("invoice.pdf", "Invoice 1042 for Zoë\nTotal:\n350\n\nDue on Friday"),
        (
            "minutes.docx",
            "# Minutes\n\nWrite to ana_roy@example.org about the café.\n\n\
             | Who | What |\n| --- | --- |\n| Ana | Budget |",
        ),
        (
            "costs.xlsx",
            "## Costs\n\n| Item | Price | Due |\n| --- | --- | --- |\n| Tent | 120.5 | 2024-03-01 |\n\
             | Map |  | 2024-03-02 |\n\n---\n\n## People\n\n| Ana | Teo |\n| --- | --- |",
        ),
        ("costs.xls", "## Costs\n\n| Item | Price |\n| --- | --- |\n| Tent | 120.5 |"),
        (
            "plan.pptx",
            "## Slide 1\n\n# Plan\n\nLaunch in April\n\n> **Notes:**\n> Bring umbrellas\n\n---\n\n\
             ## Slide 2\n\n# Risks\n\nRain",
        ),
    ];
    for (name, text) in expected {
        assert_eq!(read(name, &fixture(name)).unwrap(), text);
    }
}

#[test]
fn a_page_loses_its_markup_and_keeps_its_title() {
    let page = b"<title>Caf\xe9</title><style>p {}</style><h2>Menu</h2><script>go()</script>\
        <p>Tea and <a href='/cake'>cake</a><p><img alt=Cup src='data:image/png;base64,AAAA'><ul><li>Hot</ul>\
        <table><tr><th>Dish<th>Price<tr><td>Soup<td>4</table>\
        <table><tr><td>Open<td>9<tr><td>Closed<td>17</table>";
    assert_eq!(
        read("menu.HTM", page).unwrap(),
        "# Café\n\n## Menu\n\nTea and [cake](/cake)\n\n![Cup](data:...)\n\n* Hot\n\n\
         | Dish | Price |\n| - | - |\n| Soup | 4 |\n\n| Open | 9 |\n| Closed | 17 |"
    );
}

#[test]
fn text_is_tidied_and_a_document_is_cut_to_its_first_lines() {
    assert_eq!(read("notes.MD", b"# Notes  \r\n\r\n\r\n\r\nmilk").unwrap(), "# Notes\n\nmilk");
    let mut world = holding(&[("a.pdf", &fixture("invoice.pdf"))]);
    assert_eq!(
        world.call("Files__read_document", json!({"file_path": "a.pdf", "max_lines": 1})),
        "Invoice 1042 for Zoë\n\n[1 of 5 lines; raise `max_lines` for the rest]"
    );
}

#[test]
fn what_cannot_be_read_says_why() {
    for (name, content, reason) in [
        ("photo.png", b"\x89PNG".to_vec(), "cannot be read as text"),
        ("blank.pdf", fixture("blank.pdf"), "it has no text"),
        ("bomb.pdf", fixture("bomb.pdf"), "absurd size"),
        ("bomb.docx", fixture("bomb.docx"), "decompression bomb"),
        ("sparse.xlsx", fixture("sparse.xlsx"), "limit of 5000000 cells"),
        ("deep.html", "<span>".repeat(50_000).into(), "nested"),
        ("blocks.html", "<DIV>".repeat(500_000).into(), "nested"),
    ] {
        let error = read(name, &content).unwrap_err();
        assert!(error.contains(reason), "{name}: {error}");
    }
}

#[test]
fn damage_costs_one_call_and_never_the_episode() {
    for name in ["invoice.pdf", "minutes.docx", "costs.xlsx", "costs.xls", "plan.pptx"] {
        let whole = fixture(name);
        let damaged = (0..whole.len()).step_by(whole.len() / 20).flat_map(|at| {
            let mut spoilt = whole.clone();
            spoilt[at..].iter_mut().take(16).for_each(|byte| *byte = !*byte);
            [
                (format!("spoilt-{at}-{name}"), spoilt),
                (format!("cut-{at}-{name}"), whole[..=at].into()),
            ]
        });
        let damaged: Vec<_> = damaged.chain([(name.into(), whole.clone())]).collect();
        let files: Vec<_> = damaged.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
        let mut world = holding(&files);
        let errors: Vec<_> =
            files.iter().filter_map(|(name, _)| read_in(&mut world, name).err()).collect();
        assert!(!errors.is_empty());
        assert!(errors.iter().all(|error| error.starts_with("cannot read \"")), "{errors:#?}");
        assert!(read_in(&mut world, name).is_ok());
    }
}
