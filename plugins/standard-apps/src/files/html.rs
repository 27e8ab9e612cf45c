//! Web pages as Markdown.

use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::Options;
use soundstage_api::prelude::*;

/// The converter recurses.
const MAX_DEPTH: usize = 256;
/// For each of these, the parser looks through all the tags that are open.
const BLOCKS: &str = "address article aside blockquote center details dialog dir div dl fieldset \
                      figcaption figure footer header hgroup main menu nav ol pre section summary ul";
/// Far more than [`MAX_DEPTH`], because pages leave out end tags that the parser makes up for.
const MAX_UNCLOSED_BLOCKS: usize = 2000;

pub fn to_markdown(content: &[u8]) -> Result<String> {
    let page = match str::from_utf8(content) {
        Ok(page) => page.to_owned(),
        // As ARE does, since old pages are in Latin-1.
        Err(_) => content.iter().copied().map(char::from).collect(),
    };
    let too_deep = format!("its tags are nested over the limit of {MAX_DEPTH} deep");
    ensure!(most_unclosed_blocks(&page) <= MAX_UNCLOSED_BLOCKS, too_deep);

    let options = Options { pad_table_cells: false, ul_bullet_spacing: 1, ..Options::default() };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(vec!["head", "script", "style"])
        .add_handler(vec!["img"], picture)
        .add_handler(vec!["tr"], row)
        .scripting_enabled(false)
        .build();
    let tree = converter.html_to_tree(&page)?;
    let root = tree.root();
    ensure!(fits(&root, MAX_DEPTH), too_deep);

    let body = converter.convert(&tree)?;
    let title = root.find(|node| node.tag_name() == Some("head")).and_then(|head| {
        let title = head.find(|node| node.tag_name() == Some("title"))?.first_child()?;
        Some(title.text()?.trim().to_owned())
    });
    Ok(match title.filter(|title| !title.is_empty()) {
        Some(title) => format!("# {title}\n\n{body}"),
        None => body,
    })
}

/// Leaves out the bytes of a picture that is written into the page.
fn picture(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    match element.node.attr("src") {
        Some(source) if source.starts_with("data:") => {
            let description = element.node.attr("alt");
            Some(format!("![{}](data:...)", description.as_deref().unwrap_or_default()).into())
        }
        _ => handlers.fallback(element),
    }
}

/// A row of a table without a header, whose cells would otherwise become paragraphs.
fn row(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let children = element.node.children();
    let cells = children.iter().filter(|child| matches!(child.tag_name(), Some("td" | "th")));
    let cells = cells.map(|cell| handlers.walk_children_content(&cell, element.context));
    Some(
        format!("{}|\n", cells.fold(String::new(), |row, cell| row + "| " + cell.trim() + " "))
            .into(),
    )
}

/// Found without parsing, which takes time by the square of that number.
fn most_unclosed_blocks(page: &str) -> usize {
    let (mut unclosed, mut most) = (0usize, 0);
    for tag in page.split('<').skip(1) {
        let name =
            tag.trim_start_matches('/').split(|letter: char| !letter.is_alphanumeric()).next();
        if name.is_some_and(|name| BLOCKS.split(' ').any(|block| block.eq_ignore_ascii_case(name)))
        {
            unclosed = if tag.starts_with('/') { unclosed.saturating_sub(1) } else { unclosed + 1 };
            most = most.max(unclosed);
        }
    }
    most
}

fn fits(node: &Node, depth: usize) -> bool {
    depth > 0 && node.children().iter().all(|child| fits(&child, depth - 1))
}
