//! GitHub's Markdown.

use soundstage_formats::text::printable_line;

use super::Block;

pub(super) fn render(page: &[Block]) -> String {
    let blocks = page.iter().map(|block| match block {
        Block::Heading(text) => format!("## {}\n", escape(text)),
        Block::Lines(lines) => lines.iter().map(|line| format!("- {}\n", escape(line))).collect(),
        Block::Command(purpose, command) => {
            format!("{}\n\n    {}\n", escape(purpose), printable_line(command))
        }
        Block::Table(rows) => table(rows),
    });
    blocks.collect::<Vec<_>>().join("\n")
}

fn table(rows: &[Vec<String>]) -> String {
    let mut text = String::new();
    for (at, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row.iter().map(|cell| escape(cell)).collect();
        text += &format!("| {} |\n", cells.join(" | "));
        if at == 0 {
            text += &format!("|---|{}\n", "--:|".repeat(row.len() - 1));
        }
    }
    text
}

/// Only inline markup needs escaping, since no line begins with text from a run.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in printable_line(text).chars() {
        if r"\`*_[]<>|&~#$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
