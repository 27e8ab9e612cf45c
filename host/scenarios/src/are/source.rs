//! From a file's bytes to a [`Document`].

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde_json::error::Category;

use crate::are::document::Metadata;
use crate::are::{Document, FORMAT, VERSION};

/// The limit on a file, packed or unpacked. A Gaia2 scenario is a hundredth of it.
pub const MAX_BYTES: u64 = 256 << 20;
const MAX_VALUES: usize = 10_000_000;

/// Gives a trace that was read from a run folder the world that it names.
pub(crate) fn with_world(mut trace: Document, path: &Path) -> Result<Document> {
    let Some(link) = trace.soundstage.take_if(|ours| ours.world.is_some()) else {
        return Ok(trace);
    };
    let digest = link.world.filter(|digest| digest.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let mut world = (digest.context("`soundstage.world` is not a digest"))
        .and_then(|digest| read_alone(&path.with_file_name(format!("../worlds/{digest}.json.gz"))))
        .with_context(|| {
            format!(
                "{}: its world is kept in its run folder, so it must stay there",
                path.display()
            )
        })?;
    let ours = world.soundstage.get_or_insert_default();
    (ours.format, ours.run) = (link.format, link.run);
    // All tasks of a suite have one world, so each trace tells which it is of.
    if link.origin.is_some() {
        (ours.origin, ours.needs_pack) = (link.origin, true);
    }
    let metadata = Metadata { execution: world.metadata.execution.take(), ..trace.metadata };
    Ok(Document { metadata, completed_events: trace.completed_events, ..world })
}

/// A scenario or a trace, plain or gzip, without the world that a trace in a run folder names.
pub fn read_alone(path: &Path) -> Result<Document> {
    decode(&read_bytes(path)?).with_context(|| path.display().to_string())
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    bytes_of(path).with_context(|| path.display().to_string())
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    ensure!(!path.is_dir(), "it is a folder, not a scenario file");
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    check_size(length)?;
    bounded(file, length as usize)
}

/// Any text, plain or gzip, within a scenario file's limits.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(text_of(&unpacked(&bytes_of(path)?)?)?.into())
}

fn unpacked(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    Ok(match bytes {
        [0x1f, 0x8b, ..] => {
            bounded(MultiGzDecoder::new(bytes), 0).context("cannot unpack it as gzip")?.into()
        }
        _ => bytes.into(),
    })
}

fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = soundstage_formats::text::decode(bytes)?;
    soundstage_formats::text::check_values(text.as_bytes(), MAX_VALUES).map(|()| text)
}

/// A scenario or a trace, plain or gzip, that is already in memory.
pub fn decode(bytes: &[u8]) -> Result<Document> {
    ensure!(
        !bytes.starts_with(b"PAR1"),
        "it is Parquet, which holds many scenarios; play them with `soundstage bench`"
    );
    let bytes = unpacked(bytes)?;
    let text = text_of(&bytes)?;
    let document: Document = serde_json::from_str(&text).map_err(|error| explain(&text, &error))?;
    check_versions(Some(&document.version), document.soundstage.as_ref().map(|ours| ours.format))?;
    Ok(document)
}

fn bounded(source: impl Read, expected: usize) -> Result<Vec<u8>> {
    const USUAL_BYTES: u64 = MAX_BYTES / 8;
    let (mut source, mut bytes) = (source.take(MAX_BYTES + 1), Vec::with_capacity(expected));
    if source.by_ref().take(USUAL_BYTES).read_to_end(&mut bytes)? as u64 == USUAL_BYTES {
        // To go on doubling would take four times the limit.
        bytes.try_reserve_exact(source.limit() as usize + 1)?;
        source.read_to_end(&mut bytes)?;
    }
    check_size(bytes.len() as u64).map(|()| bytes)
}

pub(crate) fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "it is larger than the limit of {} MiB", MAX_BYTES >> 20);
    Ok(())
}

fn check_versions(version: Option<&str>, format: Option<u32>) -> Result<()> {
    match (version, format) {
        (None, _) => {
            bail!("it is not a scenario or a trace: those have \"version\": \"{VERSION}\"")
        }
        (Some(other), _) if other != VERSION => {
            bail!("its version is {other:?}, but only \"{VERSION}\" can be read")
        }
        (_, Some(newer)) if newer > FORMAT => {
            bail!(
                "it is in format {newer}, and this soundstage reads up to {FORMAT}; upgrade soundstage"
            )
        }
        _ => Ok(()),
    }
}

/// Reads a bad file again, slowly, to say where it is bad and why.
fn explain(text: &str, error: &serde_json::Error) -> anyhow::Error {
    #[derive(Deserialize)]
    struct Versions {
        version: Option<String>,
        soundstage: Option<Format>,
    }
    #[derive(Deserialize)]
    struct Format {
        format: Option<u32>,
    }

    match error.classify() {
        Category::Eof if text.trim().is_empty() => return anyhow!("it is empty"),
        Category::Eof => {
            return anyhow!("it is cut short at line {}; copy or download it again", error.line());
        }
        Category::Syntax | Category::Io => return anyhow!("it is not valid JSON: {error}"),
        Category::Data => {}
    }
    // Only the first value is read, so that JSON lines of something else are called what they are.
    let versions = match Versions::deserialize(&mut serde_json::Deserializer::from_str(text)) {
        _ if !text.trim_start().starts_with('{') => check_versions(None, None),
        Ok(found) => {
            check_versions(found.version.as_deref(), found.soundstage.and_then(|ours| ours.format))
        }
        Err(_) => Ok(()),
    };
    let placed = serde_path_to_error::deserialize::<_, Document>(
        &mut serde_json::Deserializer::from_str(text),
    );
    match (versions, placed) {
        (Err(wrong_version), _) => wrong_version,
        (_, Err(placed)) => anyhow!("at `{}`: {}", placed.path(), placed.inner()),
        (_, Ok(_)) => anyhow!("{error}"),
    }
}
