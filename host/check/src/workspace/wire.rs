//! What the routes read and write. The names are AgentSociety's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use soundstage_api::wire::Object;

use crate::workspace::Kind;
use crate::{Finding, Severity};

/// Of every record on disk.
pub const SCHEMA_VERSION: u32 = 1;

#[derive(Deserialize, JsonSchema)]
pub struct InWorkspace {
    /// If given, it must be the workspace that the server was started with.
    pub workspace_path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct TestRequest {
    pub workspace_path: Option<String>,
    /// Only modules of this kind.
    pub module_kind: Option<Kind>,
    /// Only the module of this name.
    pub module_class_name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RunRequest {
    pub workspace_path: Option<String>,
    /// What the module should do. A new run needs it.
    pub user_request: Option<String>,
    /// Reopens this run. Any other field that is given replaces the one that it has.
    pub run_id: Option<String>,
    pub metadata: Option<Object>,
    /// The plan for the module, in any shape.
    pub design_spec: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ValidateRequest {
    pub workspace_path: Option<String>,
    /// The pack's folder, any file in it, or a library.
    pub module_path: String,
    pub class_name: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Issue {
    pub code: String,
    pub message: String,
    #[schemars(with = "String", extend("enum" = ["warning", "error"]))]
    pub severity: Severity,
    pub check: String,
    pub details: Details,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Details {
    pub cure: String,
    /// Where the compiler found it, from the pack's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    /// As the compiler prints it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rendered: Option<String>,
}

impl Issue {
    pub(crate) fn error(code: &str, check: &str, message: String, cure: &str) -> Self {
        Self::of(code, Finding::error(check, message, cure))
    }

    pub(crate) fn of(code: &str, Finding { severity, check, message, cure, .. }: Finding) -> Self {
        let details = Details { cure, ..Details::default() };
        Self { code: code.into(), message, severity, check, details }
    }
}

impl From<Issue> for Finding {
    fn from(Issue { message, severity, check, details, .. }: Issue) -> Self {
        Self { severity, check, event: None, message, cure: details.cure }
    }
}

/// What a scan made of one module, or of a pack that gave none.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub module_kind: Kind,
    /// The pack, from the workspace's root.
    pub module_path: String,
    /// The same in full.
    pub file_path: String,
    pub class_name: Option<String>,
    /// No issue is an error.
    pub accepted: bool,
    pub issues: Vec<Issue>,
    pub metadata: About,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct About {
    pub description: String,
    /// What its `kwargs` may hold.
    pub init_description: String,
    /// Each tool's description, by name.
    pub tools: Object,
}

#[derive(Serialize, JsonSchema)]
pub struct Scanned {
    /// Nothing was rejected.
    pub success: bool,
    pub agents_found: usize,
    pub envs_found: usize,
    /// How many records were written.
    pub agents_generated: usize,
    pub envs_generated: usize,
    pub errors: Vec<String>,
    pub agent_diagnostics: Vec<Diagnostic>,
    pub env_diagnostics: Vec<Diagnostic>,
    pub message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Tested {
    /// There was something to test, and all of it passed.
    pub success: bool,
    pub test_output: String,
    pub error: Option<String>,
    pub returncode: u8,
    pub results: Vec<TestResult>,
    pub total_tests: usize,
    pub passed_tests: usize,
    pub failed_tests: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct TestResult {
    /// The module's name, or the path of a pack that gave none.
    pub name: String,
    pub module_kind: Kind,
    pub success: bool,
    /// A line for each check, and then whatever the pack printed.
    pub output: String,
    pub error: Option<String>,
    pub checks: Vec<TestCheck>,
    pub metadata: About,
}

#[derive(Serialize, JsonSchema)]
pub struct TestCheck {
    pub name: String,
    pub passed: bool,
    pub message: String,
    /// `severity` and `cure`, if it found anything.
    pub details: Object,
}

#[derive(Serialize, JsonSchema)]
pub struct Cleaned {
    pub success: bool,
    pub removed_count: usize,
    pub message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    pub success: bool,
    pub agents: Vec<Listed>,
    pub envs: Vec<Listed>,
    pub total_agents: usize,
    pub total_envs: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    /// Its name in a society's config.
    pub r#type: String,
    pub class_name: String,
    pub description: String,
    pub init_description: String,
    pub is_custom: bool,
    pub module_path: String,
    pub file_path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    pub custom_dir_exists: bool,
    pub agents_dir_exists: bool,
    pub envs_dir_exists: bool,
    /// How many packs are there now.
    pub agent_files_count: usize,
    pub env_files_count: usize,
    /// How many modules the last scan accepted.
    pub registered_agents: usize,
    pub registered_envs: usize,
}
