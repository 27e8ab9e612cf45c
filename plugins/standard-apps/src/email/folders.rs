//! Where emails are kept, and in which order.

use std::sync::{Arc, OnceLock};

use soundstage_api::apps::email::Email;
use soundstage_api::apps::null_as_default;
use soundstage_api::interfaces::Group;
use soundstage_api::prelude::*;

use crate::search::Searchable;

type Emails = List<Searchable<Email>>;

#[derive(Clone, Copy)]
pub enum FolderName {
    Inbox,
    Sent,
    Draft,
    Trash,
}

impl FolderName {
    const ALL: [Self; 4] = [Self::Inbox, Self::Sent, Self::Draft, Self::Trash];

    /// Ignores case.
    pub fn parse(name: &str) -> Result<Self> {
        let upper = name.to_uppercase();
        Self::find(&upper).with_context(|| no_such_folder(name))
    }

    pub fn parse_exact(name: &str) -> Result<Self> {
        Self::find(name).with_context(|| no_such_folder(name))
    }

    fn find(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|folder| folder.as_str() == name)
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Inbox => "INBOX",
            Self::Sent => "SENT",
            Self::Draft => "DRAFT",
            Self::Trash => "TRASH",
        }
    }
}

fn no_such_folder(name: &str) -> String {
    format!("there is no folder {name:?}; the folders are INBOX, SENT, DRAFT and TRASH")
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
pub struct Folders {
    inbox: Folder,
    sent: Folder,
    draft: Folder,
    trash: Folder,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Folder {
    #[serde(deserialize_with = "null_as_default")]
    emails: Emails,
    /// A folder keeps its loaded order until an email is put in it. Sorting it again would do no
    /// harm, so a snapshot need not hold this.
    #[serde(skip)]
    is_sorted: bool,
    /// `emails` in order, shared so that of many forks only the first has to sort them.
    #[serde(skip)]
    sorted: Arc<OnceLock<Emails>>,
}

impl Folder {
    fn emails_mut(&mut self) -> &mut Emails {
        if !self.is_sorted {
            self.sorted = Arc::default();
        }
        &mut self.emails
    }

    fn sort(&mut self) {
        if !std::mem::replace(&mut self.is_sorted, true) {
            let sort = || {
                let mut emails = self.emails.clone();
                emails.sort_by(|a, b| b.timestamp.total_cmp(&a.timestamp));
                emails
            };
            self.emails = self.sorted.get_or_init(sort).clone();
        }
    }
}

/// A folder as a scenario file holds it.
#[derive(Serialize)]
pub struct SavedFolder<'a> {
    folder_name: &'static str,
    emails: &'a Emails,
}

impl Folders {
    pub fn emails(&self, folder: FolderName) -> &Emails {
        match folder {
            FolderName::Inbox => &self.inbox.emails,
            FolderName::Sent => &self.sent.emails,
            FolderName::Draft => &self.draft.emails,
            FolderName::Trash => &self.trash.emails,
        }
    }

    pub fn all_emails(&self) -> impl Iterator<Item = &Email> {
        FolderName::ALL
            .into_iter()
            .flat_map(|folder| self.emails(folder).iter())
            .map(|it| &it.record)
    }

    /// An email, and its position in the folder.
    pub fn find(&self, folder: FolderName, id: &str) -> Result<(usize, &Email)> {
        let mut emails = self.emails(folder).iter().map(|it| &it.record).enumerate();
        // Ids are of one length, so their last bytes spare most calls of `memcmp`.
        let is_it = |its: &str| its.as_bytes().last() == id.as_bytes().last() && its == id;
        (emails.find(|(_, email)| is_it(&email.email_id)))
            .with_context(|| format!("there is no email with the id {id:?} in {}", folder.as_str()))
    }

    /// The email at this position, marked as read.
    pub fn open(&mut self, folder: FolderName, position: usize) -> Result<&Email> {
        let is_unread = self.emails(folder).get(position).is_some_and(|email| !email.is_read);
        if is_unread && let Some(email) = self.folder_mut(folder).emails_mut().get_mut(position) {
            email.record.is_read = true;
        }
        let emails = self.emails(folder);
        emails.get(position).map(|it| &it.record).with_context(|| {
            format!("index {position} is past the {} emails in {}", emails.len(), folder.as_str())
        })
    }

    /// Puts an email in a folder, newest first and behind any others of the same time.
    pub fn put(&mut self, folder: FolderName, email: Email) {
        let folder = self.folder_mut(folder);
        folder.sort();
        let emails = folder.emails_mut();
        let is_before = |other: &Searchable<Email>| other.timestamp >= email.timestamp;
        // Most mail is the newest, and needs no search.
        let is_first = !emails.first().is_some_and(is_before);
        emails.insert(if is_first { 0 } else { emails.partition_point(is_before) }, email.into());
    }

    pub fn transfer(&mut self, id: &str, from: FolderName, to: FolderName) -> Result<()> {
        let (position, _) = self.find(from, id)?;
        let email = self.folder_mut(from).emails_mut().remove(position);
        self.put(to, email.record);
        Ok(())
    }

    pub fn saved(&self) -> impl Iterator<Item = (&'static str, SavedFolder<'_>)> {
        FolderName::ALL.into_iter().map(|folder| {
            let folder_name = folder.as_str();
            (folder_name, SavedFolder { folder_name, emails: self.emails(folder) })
        })
    }

    pub fn groups(&self) -> [Group; 4] {
        FolderName::ALL.map(|folder| {
            let is_own = matches!(folder, FolderName::Sent | FolderName::Draft);
            let emails = self.emails(folder).iter().map(|email| crate::view::email(email, is_own));
            Group::new(folder.as_str(), folder.as_str(), emails)
        })
    }

    fn folder_mut(&mut self, folder: FolderName) -> &mut Folder {
        match folder {
            FolderName::Inbox => &mut self.inbox,
            FolderName::Sent => &mut self.sent,
            FolderName::Draft => &mut self.draft,
            FolderName::Trash => &mut self.trash,
        }
    }
}
