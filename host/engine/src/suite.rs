//! A pack's suite, reading a source.

use abi_stable::std_types::RStr;
use anyhow::Result;
use soundstage_api::abi::{Instance, RawHost, Reply};
use soundstage_api::wire::to_host::ReadText;
use soundstage_api::wire::{Op, SuiteContents, SuitePart, to_suite};

use crate::requests::{answer, lend};
use crate::{Component, Json};

/// The text of a file by its path, or `None` if there is none.
type Texts<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

impl Component {
    pub fn read_suite(
        &self,
        read: &to_suite::Read,
        texts: Texts,
    ) -> Result<SuiteContents<Json, Json>> {
        let host = SourceHost(texts);
        let Instance::Other(code) =
            self.create(Json::of(&SuitePart::Reader).text(), &lend(&host))?
        else {
            return Err(self.broke("did not build a reader").into());
        };
        self.read(code.request(
            to_suite::Read::NAME.into(),
            Json::of(read).text().into(),
            &lend(&host),
        ))
    }
}

struct SourceHost<'a>(Texts<'a>);

impl RawHost for SourceHost<'_> {
    fn now(&self) -> f64 {
        0.0
    }

    fn random(&self) -> u64 {
        0
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        match op.as_str() {
            ReadText::NAME => answer(&json, |ReadText { path }| self.0(&path)),
            _ => Reply::unsupported(&op),
        }
    }
}
