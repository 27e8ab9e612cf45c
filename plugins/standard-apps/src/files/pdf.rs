//! The text of a PDF, line by line.
//!
//! unpdf's own `parse` is not used: it joins lines, drops numbers near the edge of a page as page
//! numbers, and starts a pool of threads that would outlive the pack.

use soundstage_api::prelude::*;
use unpdf::parser::LayoutAnalyzer;
use unpdf::parser::backend::{PdfBackend, RawBackend};

pub fn to_text(content: &[u8]) -> Result<String> {
    let pdf = RawBackend::load_bytes(content)?;
    // Part of a document must not pass for the whole.
    ensure!(!pdf.integrity().pages_incomplete(), "it is damaged, and some of its pages are lost");
    let mut text = String::new();
    for page in pdf.pages().into_keys() {
        let layout = LayoutAnalyzer::new(&pdf).with_ocr_suppression(false);
        let spans = layout.extract_page_spans(page)?;
        ensure!(
            layout.undecodable_content_streams() == 0,
            "page {page} is damaged, or unpacks to an absurd size"
        );
        for line in layout.group_spans_into_lines_pub(spans) {
            text += &format!("{}\n", line.text());
        }
        if layout.suppressed_text_runs() > 0 {
            text += "[Some text on this page is in a font that cannot be read.]\n";
        }
        text.push('\n');
    }
    for field in pdf.acroform_fields().iter().filter(|field| field.value.is_some()) {
        text += &format!("{}: {}\n", field.name, field.display_value());
    }
    ensure!(!text.trim().is_empty(), "it has no text; its pages may be pictures");
    Ok(text.trim().into())
}
