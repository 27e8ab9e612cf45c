//! Aligned columns.

use soundstage_formats::text::printable_line;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Block;

const WIDTH: usize = 100;
const GAP: &str = "  ";
const NARROWEST_LABEL: usize = 12;

pub(super) fn render(page: &[Block]) -> String {
    let blocks = page.iter().map(|block| {
        let lines = match block {
            Block::Heading(text) => {
                let mut lines = wrap(text, WIDTH);
                lines.push("=".repeat(widest(&lines)));
                lines
            }
            Block::Lines(lines) => lines.iter().flat_map(|line| wrap(line, WIDTH)).collect(),
            Block::Command(purpose, command) => {
                [wrap(purpose, WIDTH), vec![format!("{GAP}{}", printable_line(command))]].concat()
            }
            Block::Table(rows) => table(rows),
        };
        lines.join("\n") + "\n"
    });
    blocks.collect::<Vec<_>>().join("\n")
}

/// Figures are never cut; the first column is wrapped to the room that they leave.
fn table(rows: &[Vec<String>]) -> Vec<String> {
    let columns = rows.first().map_or(0, Vec::len);
    let widths: Vec<_> = (1..columns).map(|at| widest(rows.iter().map(|row| &row[at]))).collect();
    let figures_width: usize = widths.iter().map(|width| GAP.len() + width).sum();
    let room = WIDTH.saturating_sub(figures_width).max(NARROWEST_LABEL);
    let labels: Vec<_> = rows.iter().map(|row| wrap(&row[0], room)).collect();
    let label_width = widest(labels.iter().flatten());

    let mut lines = Vec::new();
    for (row, mut label) in rows.iter().zip(labels) {
        let first = &mut label[0];
        *first += &" ".repeat(label_width - first.width());
        for (figure, width) in row[1..].iter().zip(&widths) {
            *first += &format!("{GAP}{figure:>width$}");
        }
        let is_header = lines.is_empty();
        lines.extend(label);
        if is_header {
            lines.push("-".repeat(label_width + figures_width));
        }
    }
    lines
}

fn widest<'a>(lines: impl IntoIterator<Item = &'a String>) -> usize {
    lines.into_iter().map(|line| line.width()).max().unwrap_or(0)
}

/// One printable line or more, broken at spaces where there are any. Later lines are indented.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for c in printable_line(text).chars() {
        if line.width() + c.width().unwrap_or(0) > width {
            let space = line.rfind(' ').filter(|&at| at > GAP.len() && c != ' ');
            let rest = line.split_off(space.unwrap_or(line.len()));
            lines.push(std::mem::replace(&mut line, format!("{GAP}{}", rest.trim_start())));
            if c == ' ' {
                continue;
            }
        }
        line.push(c);
    }
    lines.push(line);
    lines
}
