//! A call's arguments, from Python to JSON text.
//!
//! What a model could have written is never an exception: it makes the call fail, for the agent to see.

use std::cell::Cell;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};
use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};
use soundstage_agents::parse_arguments;
use soundstage_api::Bytes;
use soundstage_episode::{MAX_DEPTH, too_deep};

#[derive(Serialize, Deserialize)]
pub struct Arguments {
    /// A JSON object, unless there is a fault.
    pub text: String,
    pub fault: Option<String>,
    /// The text that was given, if it was spaced otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    written: Option<String>,
}

impl Arguments {
    /// Takes a mapping, or its JSON text as model providers send it.
    pub fn read(arguments: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(text) = arguments.cast::<PyString>() {
            return Ok(Self::parse(&text.to_string_lossy()));
        } else if arguments.is_none() {
            return Ok(Self::parse(""));
        }
        let exception = Cell::new(None);
        let written =
            serde_json::to_string(&AsJson { value: arguments, depth: 0, exception: &exception });
        match (written, exception.take()) {
            (_, Some(exception)) => Err(exception),
            (Ok(text), _) if text.starts_with('{') => Ok(Self { text, fault: None, written: None }),
            (Ok(text), _) => Ok(Self::parse(&text)),
            (Err(fault), _) => {
                Ok(Self { text: "{}".into(), fault: Some(fault.to_string()), written: None })
            }
        }
    }

    fn parse(given: &str) -> Self {
        let read = || match too_deep(given) {
            Some(why) => anyhow::bail!(why),
            None => anyhow::Ok(serde_json::to_string(&parse_arguments(given)?)?),
        };
        match read() {
            Ok(text) => {
                let written = (text != given && !given.trim().is_empty()).then(|| given.into());
                Self { text, fault: None, written }
            }
            Err(fault) => {
                Self { text: given.into(), fault: Some(format!("{fault:#}")), written: None }
            }
        }
    }

    pub fn as_written(&self) -> &str {
        self.written.as_ref().unwrap_or(&self.text)
    }
}

struct AsJson<'a, 'py> {
    value: &'a Bound<'py, PyAny>,
    depth: usize,
    /// Where a mistake of the caller's code is left, since serde's errors are only text.
    exception: &'a Cell<Option<PyErr>>,
}

/// An [`AsJson`] that holds its value, for iterators.
struct Item<'a, 'py>(Bound<'py, PyAny>, &'a AsJson<'a, 'py>);

impl Serialize for Item<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(value, AsJson { depth, exception, .. }) = self;
        if *depth >= MAX_DEPTH {
            let limit = format!("the arguments are nested deeper than the limit of {MAX_DEPTH}");
            return Err(S::Error::custom(limit));
        }
        AsJson { value, depth: depth + 1, exception }.serialize(out)
    }
}

impl Serialize for AsJson<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (value, item) = (self.value, |value| Item(value, self));
        if let Ok(text) = value.cast::<PyString>() {
            out.serialize_str(&text.to_string_lossy())
        } else if let Ok(fields) = value.cast::<PyDict>() {
            // A copy, because converting a value may run code that changes the original.
            let fields: Vec<_> =
                fields.iter().map(|(key, value)| (item(key), item(value))).collect();
            out.collect_map(fields)
        } else if let Ok(truth) = value.cast::<PyBool>() {
            out.serialize_bool(truth.is_true())
        } else if value.is_none() {
            out.serialize_none()
        } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
            let whole = || value.is_instance_of::<PyInt>().then(|| value.extract::<i64>().ok())?;
            match (whole(), value.extract::<f64>()) {
                (Some(whole), _) => out.serialize_i64(whole),
                (_, Ok(number)) if number.is_finite() => out.serialize_f64(number),
                _ => Err(S::Error::custom("the arguments hold a number that is not finite")),
            }
        } else if let Ok(items) = value.cast::<PyList>() {
            out.collect_seq(items.iter().map(item))
        } else if let Ok(items) = value.cast::<PyTuple>() {
            out.collect_seq(items.iter().map(item))
        } else if let Ok(bytes) = value.cast::<PyBytes>() {
            Bytes::from(bytes.as_bytes()).serialize(out)
        } else {
            let plain = plain(value).map_err(|exception| {
                self.exception.set(Some(exception));
                S::Error::custom("not JSON")
            });
            item(plain?).serialize(out)
        }
    }
}

/// Any mapping as a dict, and NumPy's and PyTorch's values as lists and numbers.
fn plain<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    if let Ok(mapping) = value.cast::<PyMapping>() {
        let dict = PyDict::new(value.py());
        dict.update(mapping)?;
        return Ok(dict.into_any());
    }
    match value.getattr_opt("tolist")? {
        Some(to_list) => to_list.call0(),
        None => Err(PyTypeError::new_err(format!(
            "a {} cannot be a tool's argument; give str, int, float, bool, None, bytes, list or dict",
            value.get_type().name()?
        ))),
    }
}
