//! An action, copied out of Python so that nothing there can change it later.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_models::without_thoughts;

use crate::arguments::Arguments;

/// Python's `Action`, which like a model's reply may hold several moves.
#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// What the user is told of the text, if it holds a model's thinking too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub said: Option<String>,
    pub calls: Vec<Call>,
    pub wait: Option<Wait>,
    /// The `usage` in its metadata.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Usage>,
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub id: Option<String>,
    pub tool: String,
    pub arguments: Arguments,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Wait {
    Seconds(f64),
    Until(Until),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    Notification,
}

impl Reply {
    /// Takes an `Action`, or what stands for one: a call, a list of calls, or an answer's text. It
    /// goes by attributes, so another library's classes of the same shape serve too.
    pub fn read(action: &Bound<'_, PyAny>) -> PyResult<Self> {
        let action = Self::as_given(action)?;
        let said = Some(without_thoughts(&action.text)).filter(|said| *said != action.text);
        Ok(Self { said, ..action })
    }

    fn as_given(action: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = action.py();
        if let Ok(answer) = action.cast::<PyString>() {
            return Ok(Self { text: answer.to_string_lossy().into(), ..Self::default() });
        } else if let Ok(calls) = action.cast::<pyo3::types::PyList>() {
            return Ok(Self { calls: Call::read_all(calls)?, ..Self::default() });
        }
        // To look for an attribute that is not there takes longer than most steps.
        static TOOL_CALL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let is_call =
            action.is_exact_instance(TOOL_CALL.import(py, "soundstage.actions", "ToolCall")?);
        let calls = if is_call { None } else { action.getattr_opt(intern!(py, "tool_calls"))? };
        let Some(calls) = calls else {
            return Ok(Self { calls: vec![Call::read(action)?], ..Self::default() });
        };
        let wait = action.getattr_opt(intern!(py, "wait"))?.filter(|wait| !wait.is_none());
        Ok(Self {
            text: text_of(action, intern!(py, "text"))?.unwrap_or_default(),
            said: None,
            calls: if calls.is_none() { Vec::new() } else { Call::read_all(&calls)? },
            wait: wait.as_ref().map(Wait::read).transpose()?,
            tokens: tokens_of(action),
        })
    }
}

impl Call {
    fn read_all(calls: &Bound<'_, PyAny>) -> PyResult<Vec<Self>> {
        calls.try_iter()?.map(|call| Self::read(&call?)).collect()
    }

    fn read(call: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = call.py();
        let Some(arguments) = call.getattr_opt(intern!(py, "arguments"))? else {
            return Err(PyTypeError::new_err(format!(
                "expected an Action, a ToolCall, a list of ToolCalls or the text of an answer, not {}; \
                 for a model's message, use Action.from_openai or Action.from_anthropic",
                call.get_type().name()?
            )));
        };
        Ok(Self {
            id: text_of(call, intern!(py, "id"))?,
            tool: text_of(call, intern!(py, "name"))?.unwrap_or_default(),
            arguments: Arguments::read(&arguments)?,
        })
    }
}

impl Wait {
    fn read(wait: &Bound<'_, PyAny>) -> PyResult<Self> {
        match wait.extract::<f64>() {
            Ok(seconds) if seconds.is_finite() && seconds >= 0.0 => Ok(Self::Seconds(seconds)),
            _ if wait.eq("notification")? => Ok(Self::Until(Until::Notification)),
            _ => Err(PyValueError::new_err(format!(
                "cannot wait for {wait:?}; give a finite number of seconds, 0 or more, or 'notification'"
            ))),
        }
    }
}

fn text_of(owner: &Bound<'_, PyAny>, field: &Bound<'_, PyString>) -> PyResult<Option<String>> {
    let Some(value) = owner.getattr_opt(field)? else {
        return Err(PyTypeError::new_err(format!(
            "{} has no `{field}`; for a model's message, use Action.from_openai or Action.from_anthropic",
            owner.get_type().name()?
        )));
    };
    match value.cast::<PyString>() {
        Ok(text) => Ok(Some(text.to_string_lossy().into())),
        Err(_) if value.is_none() => Ok(None),
        Err(_) => Err(PyTypeError::new_err(format!("`{field}` must be a str, not {value:?}"))),
    }
}

/// The metadata is the user's own, so whatever else stands there is no mistake.
fn tokens_of(action: &Bound<'_, PyAny>) -> Option<Usage> {
    let metadata =
        action.getattr_opt(intern!(action.py(), "metadata")).ok()?.filter(|it| !it.is_none())?;
    let counts = Arguments::read(&metadata.get_item(intern!(action.py(), "usage")).ok()?).ok()?;
    soundstage_models::usage(&serde_json::from_str(&counts.text).ok()?)
}
