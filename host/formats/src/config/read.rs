//! From a file to a [`Node`]. JSON is read as the YAML that it is.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use serde_json::Value;

use crate::config::{Content, Fault, Node, Place};
use crate::text::{plain_number, read_text};

/// Of a file, and of its text once aliases are written out.
pub const MAX_BYTES: u64 = 32 << 20;
pub const MAX_DEPTH: usize = 64;
/// With aliases written out.
pub const MAX_VALUES: usize = 1_000_000;

impl Node {
    /// An empty file is null.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(&path.display().to_string(), &read_text(path, MAX_BYTES)?)?)
    }

    /// `source` is what faults call the text.
    pub fn parse(source: &str, text: &str) -> Result<Self, Fault> {
        Self::parse_at(Place { line: Some(1), ..Place::of(source) }, text)
    }

    /// A value from a flag or a prompt, which has no lines. Only `[`, `{` and quotes have a meaning in
    /// it, so `a: b # c` is text.
    pub fn of_words(source: &str, words: &str) -> Result<Self, Fault> {
        match words.trim() {
            words if words.starts_with(['[', '{', '"', '\'']) => {
                Self::parse_at(Place::of(source), words)
            }
            words => Ok(Self { place: Place::of(source), content: plain(words) }),
        }
    }

    fn parse_at(place: Place, text: &str) -> Result<Self, Fault> {
        // The parser holds all of a list in brackets before it gives the first value.
        if text.matches(',').nth(MAX_VALUES).is_some() {
            return Err(place.fault(format!("the file has more than {MAX_VALUES} values")));
        }
        // The parser would take it for the end, and drop the rest.
        if text.contains('\0') {
            return Err(
                place.fault("this is not YAML or JSON, as it holds a NUL; save it as UTF-8")
            );
        }
        Self::read_events(place, text).map_err(|mut fault| {
            // It looks like a space, and YAML takes it for a letter.
            let is_misplaced = |line: &str| {
                line.contains(":\u{a0}")
                    || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
            };
            if let Some(above) = text.lines().position(is_misplaced) {
                fault.message += &format!("; line {} has a no-break space", above + 1);
            }
            fault
        })
    }

    fn read_events(place: Place, text: &str) -> Result<Self, Fault> {
        let text = join_surrogates(text.trim_start_matches('\u{feff}'));
        let events = Parser::new_from_str(&text);
        let mut reader = Reader { events, place, anchors: HashMap::new(), size: Size::default() };
        let mut root = Self::of(&Value::Null, &reader.place);
        loop {
            match reader.next()? {
                Event::StreamEnd => return Ok(root),
                Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
                event => match reader.node(event, 0)? {
                    node if node.is_null() => {}
                    node if root.is_null() => root = node,
                    node => return Err(node.fault("a second document begins; keep one in a file")),
                },
            }
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// Of the last event.
    place: Place,
    anchors: HashMap<usize, Node>,
    size: Size,
}

/// Of all that has been read or copied.
#[derive(Default)]
struct Size {
    values: usize,
    bytes: usize,
}

impl Size {
    fn count(&mut self, text: &str, depth: usize) -> Result<(), String> {
        (self.values, self.bytes) = (self.values + 1, self.bytes + text.len());
        if depth > MAX_DEPTH {
            Err(format!("values are nested more than {MAX_DEPTH} deep"))
        } else if self.values > MAX_VALUES || self.bytes as u64 > MAX_BYTES {
            let most = format!("{MAX_VALUES} values or {} MiB", MAX_BYTES >> 20);
            Err(format!("with its aliases written out, the file has more than {most}"))
        } else {
            Ok(())
        }
    }

    fn count_copy(&mut self, node: &Node, depth: usize) -> Result<(), String> {
        self.count(node.as_text().unwrap_or_default(), depth)?;
        for (key, value) in node.as_map().into_iter().flatten() {
            self.bytes += key.len();
            self.count_copy(value, depth + 1)?;
        }
        node.as_list().into_iter().flatten().try_for_each(|item| self.count_copy(item, depth + 1))
    }
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Event<'a>, Fault> {
        let (line, event) = match self.events.next() {
            Some(Ok((event, span))) => (span.start.line(), Ok(event)),
            Some(Err(error)) => (error.marker().line(), Err(error)),
            None => return Ok(Event::StreamEnd),
        };
        self.place.line = self.place.line.and(Some(line));
        event.map_err(|error| {
            self.place.fault(format!("this is not YAML or JSON: {}", error.info()))
        })
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, Fault> {
        let place = self.place.clone();
        let fault = |message: String| place.fault(message);
        let text = if let Event::Scalar(text, ..) = &event { &**text } else { "" };
        self.size.count(text, depth).map_err(fault)?;
        let is_text = |tag: &Tag| tag.suffix == "str";
        let (content, anchor, tag) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, tag)
                if !tag.as_deref().is_some_and(is_text) =>
            {
                (plain(&text), anchor, tag)
            }
            Event::Scalar(text, _, anchor, tag) => {
                (Content::Scalar(text.into(), None), anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => (self.list(depth + 1)?, anchor, tag),
            Event::MappingStart(anchor, tag) => (self.map(depth + 1)?, anchor, tag),
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor);
                let node =
                    node.ok_or_else(|| place.fault("this alias is inside its own anchor"))?;
                self.size.count_copy(node, depth).map_err(fault)?;
                (node.content.clone(), 0, None)
            }
            _ => return Err(place.fault("a value is missing")),
        };
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema() || tag.suffix.contains('/'))
        {
            return Err(fault(format!("the tag `{}` has no meaning here; remove it", tag.suffix)));
        }
        let node = Node { place: place.clone(), content };
        if anchor > 0 {
            self.size.count_copy(&node, depth).map_err(fault)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn list(&mut self, depth: usize) -> Result<Content, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(Content::List(items)),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Content, Fault> {
        let (mut fields, mut merged) = (IndexMap::new(), Vec::new());
        loop {
            let key = match self.next()? {
                Event::MappingEnd => break,
                event => self.node(event, depth)?,
            };
            let name = key.as_text().ok_or_else(|| key.fault("a key must be text"))?;
            let event = self.next()?;
            let value = Node { place: key.place.clone(), ..self.node(event, depth)? };
            if matches!(&key.content, Content::Scalar(_, Some(spelling)) if spelling == "<<") {
                merged.extend_from_slice(value.as_list().unwrap_or(std::slice::from_ref(&value)));
            } else if fields.insert(name.to_owned(), value).is_some() {
                return Err(key.fault(format!("the key `{name}` is given twice; remove one")));
            }
        }
        for Node { place, content } in merged {
            let Content::Map(more) = content else {
                return Err(place.fault("`<<` takes a mapping"));
            };
            for (key, value) in more {
                fields.entry(key).or_insert(value);
            }
        }
        Ok(Content::Map(fields))
    }
}

/// What a scalar without quotes means.
fn plain(text: &str) -> Content {
    let value = match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => plain_number(text).map_or_else(|| text.into(), Value::Number),
    };
    Content::Scalar(value, Some(text.into()))
}

/// JSON may write one character as two `\u` escapes, which YAML may not.
fn join_surrogates(text: &str) -> String {
    if !text.trim_start().starts_with(['{', '[']) {
        return text.into();
    }
    let (mut joined, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        joined += &rest[..at];
        rest = &rest[at..];
        let pair =
            rest.get(..12).filter(|pair| pair.starts_with("\\ud") || pair.starts_with("\\uD"));
        let character =
            pair.and_then(|pair| serde_json::from_str::<char>(&format!("\"{pair}\"")).ok());
        let taken =
            if character.is_some() { 12 } else { 1 + usize::from(rest.starts_with("\\\\")) };
        joined += &character.map_or(rest[..taken].into(), String::from);
        rest = &rest[taken..];
    }
    joined + rest
}
