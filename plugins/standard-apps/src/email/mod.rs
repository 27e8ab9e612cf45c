mod folders;

use std::collections::HashSet;

use indexmap::IndexMap;
use soundstage_api::apps::email::{Email, EmailPage};
use soundstage_api::interfaces::{Layout, View};
use soundstage_api::prelude::*;

use self::folders::{FolderName, Folders, SavedFolder};
use crate::paging::Page;
use crate::search::Query;
use crate::{attachments, dates, noise, notify, records};

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct EmailClient {
    user_email: String,
    /// Has no effect, but scenario files hold it.
    view_limit: usize,
    folders: Folders,
}

impl Default for EmailClient {
    fn default() -> Self {
        Self { user_email: "user@example.com".into(), view_limit: 5, folders: Folders::default() }
    }
}

#[derive(Serialize)]
struct Saved<'a> {
    user_email: &'a str,
    view_limit: usize,
    folders: IndexMap<&'static str, SavedFolder<'a>>,
}

/// The user's mailbox: read, search, send and file emails.
#[app(class = "EmailClientV2", interfaces("view"), ignore("is_read", "timestamp"))]
impl EmailClient {
    /// List a page of the emails in a folder, in full and usually newest first. Also returns the
    /// folder's total, so you can tell whether more pages follow. Marks nothing as read.
    pub fn list_emails(
        &self,
        /// INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        folder_name: &str,
        /// How many emails to skip; at most the folder's total.
        #[default(0)]
        offset: usize,
        /// The most emails to return.
        #[default(10)]
        limit: usize,
    ) -> Result<EmailPage<&Email>> {
        let all = self.folders.emails(FolderName::parse(folder_name)?);
        let page = Page { offset, limit };
        page.ensure_starts_within(all.len(), "emails in the folder")?;
        let emails: Vec<_> = page.of(all.iter()).map(|it| &it.record).collect();
        Ok(EmailPage {
            emails_range: page.range(all.len()),
            total_returned_emails: emails.len(),
            total_emails: all.len(),
            emails,
        })
    }

    /// Get one email by its id, and mark it as read. Only the given folder is searched.
    #[tool(read)]
    pub fn get_email_by_id(
        &mut self,
        /// The `email_id`, from `list_emails` or `search_emails`.
        email_id: &str,
        /// The folder that holds it: INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        folder_name: &str,
    ) -> Result<&Email> {
        let folder = FolderName::parse(folder_name)?;
        let (position, _) = self.folders.find(folder, email_id)?;
        self.folders.open(folder, position)
    }

    /// Get one email by its position in a folder, and mark it as read.
    #[tool(read)]
    pub fn get_email_by_index(
        &mut self,
        /// The position in the order of `list_emails`, counted from 0.
        idx: usize,
        /// INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        folder_name: &str,
    ) -> Result<&Email> {
        self.folders.open(FolderName::parse(folder_name)?, idx)
    }

    /// Find all emails in one folder whose sender, recipients, subject or content contain a text.
    /// Cc and attachments are not searched.
    pub fn search_emails(
        &self,
        /// Matched as one piece, ignoring case, so a single word or address works best.
        query: &str,
        /// INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        folder_name: &str,
    ) -> Result<Vec<&Email>> {
        let mut query = Query::new(query);
        let emails = self.folders.emails(FolderName::parse(folder_name)?).iter();
        let hits = emails.filter(|email| {
            query.is_in_record(email, |Email { sender, subject, content, recipients, .. }| {
                [sender, subject, content].into_iter().chain(recipients)
            })
        });
        Ok(hits.map(|it| &it.record).collect())
    }

    /// Send a new email as the user. Returns its id; it is kept in SENT.
    pub fn send_email(
        &mut self,
        ctx: &mut Context,
        /// The email addresses to send it to; names will not do.
        #[compare(set)]
        recipients: Option<Vec<String>>,
        /// The subject line.
        #[default("")]
        #[compare(letter)]
        subject: String,
        /// The body.
        #[default("")]
        #[compare(letter)]
        content: String,
        /// The email addresses that get a copy.
        #[compare(set)]
        cc: Option<Vec<String>>,
        /// The paths, among the user's files, of the files to attach.
        #[compare(paths)]
        attachment_paths: Option<Vec<String>>,
    ) -> Result<String> {
        let email = Email {
            cc: cc.unwrap_or_default(),
            attachments: read_attachments(ctx, attachment_paths)?,
            ..compose(ctx, &self.user_email, recipients, subject, content)
        };
        self.store(ctx, FolderName::Sent, email)
    }

    /// Reply as the user to an email's sender alone, not to its other recipients. A reply to the
    /// user's own email goes to whoever that one answered, or else to the user. Returns the reply's
    /// id; it is kept in SENT.
    pub fn reply_to_email(
        &mut self,
        ctx: &mut Context,
        /// The `email_id` of the email to answer.
        #[compare(exact)]
        email_id: &str,
        /// The folder that holds it: INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        #[compare(ignore)]
        folder_name: &str,
        /// The body of the reply. Its subject is the original's, after "Re: ".
        #[default("")]
        #[compare(letter)]
        content: String,
        /// The paths, among the user's files, of the files to attach.
        #[compare(paths)]
        attachment_paths: Option<Vec<String>>,
    ) -> Result<String> {
        let (_, original) = self.folders.find(FolderName::parse(folder_name)?, email_id)?;
        let recipient = self.correspondent(original)?;
        let email = reply(ctx, original, &self.user_email, recipient, content, attachment_paths)?;
        self.store(ctx, FolderName::Sent, email)
    }

    /// Forward an email with its attachments, and mark it as read. No text can be added. Returns the
    /// new email's id; it is kept in SENT.
    pub fn forward_email(
        &mut self,
        ctx: &mut Context,
        /// The `email_id` of the email to forward.
        #[compare(exact)]
        email_id: &str,
        /// The email addresses to send it to.
        #[compare(set)]
        recipients: Option<Vec<String>>,
        /// The folder that holds it: INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        #[compare(exact)]
        folder_name: &str,
    ) -> Result<String> {
        let sender = self.user_email.clone();
        let original = self.get_email_by_id(email_id, folder_name)?;
        let subject = format!("FWD: {}", original.subject);
        let email = Email {
            parent_id: Some(original.email_id.clone()),
            attachments: original.attachments.clone(),
            ..compose(ctx, &sender, recipients, subject, format!("> {}", original.content))
        };
        self.store(ctx, FolderName::Sent, email)
    }

    /// Move an email to another folder. Returns its id, which stays the same.
    pub fn move_email(
        &mut self,
        /// The `email_id` of the email to move.
        #[compare(exact)]
        email_id: String,
        /// The folder that holds it now: INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        #[compare(path)]
        source_folder_name: &str,
        /// The folder to move it to: INBOX, SENT, DRAFT or TRASH.
        #[default("DRAFT")]
        #[compare(path)]
        dest_folder_name: &str,
    ) -> Result<String> {
        let from = FolderName::parse(source_folder_name)?;
        self.folders.transfer(&email_id, from, FolderName::parse(dest_folder_name)?)?;
        Ok(email_id)
    }

    /// Move an email to TRASH, where it stays. Returns its id.
    pub fn delete_email(
        &mut self,
        /// The `email_id` of the email to delete.
        #[compare(exact)]
        email_id: String,
        /// The folder that holds it: INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        #[compare(ignore)]
        folder_name: &str,
    ) -> Result<String> {
        self.folders.transfer(&email_id, FolderName::parse(folder_name)?, FolderName::Trash)?;
        Ok(email_id)
    }

    /// Save all of an email's attachments among the user's files, replacing any of the same name.
    /// Returns their paths.
    pub fn download_attachments(
        &mut self,
        ctx: &mut Context,
        /// The `email_id` of the email.
        #[compare(exact)]
        email_id: &str,
        /// The mail folder that holds it: INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        #[compare(exact)]
        folder_name: &str,
        /// The folder to save the files in. It must exist.
        #[default("Downloads/")]
        #[compare(path)]
        path_to_save: &str,
    ) -> Result<Vec<String>> {
        let (_, email) = self.folders.find(FolderName::parse(folder_name)?, email_id)?;
        let files = email.attachments.iter();
        files.map(|(name, base64)| attachments::save(ctx, path_to_save, name, base64)).collect()
    }

    /// Have someone write to the user alone. Returns the email's id.
    #[tool(callers(env))]
    pub fn send_email_to_user_only(
        &mut self,
        ctx: &mut Context,
        /// The sender's address.
        sender: &str,
        /// The subject line.
        #[default("")]
        subject: String,
        /// The body.
        #[default("")]
        content: String,
    ) -> Result<String> {
        let recipients = Some(vec![self.user_email.clone()]);
        self.create_and_add_email(ctx, sender, recipients, subject, content, "INBOX")
    }

    /// Have someone answer an email that the user sent them. Returns the answer's id.
    #[tool(callers(env))]
    pub fn reply_to_email_from_user(
        &mut self,
        ctx: &mut Context,
        /// Who answers: one of that email's recipients, not counting cc.
        sender: String,
        /// The id of the user's email, which must be in SENT.
        email_id: &str,
        /// The body of the answer.
        #[default("")]
        content: String,
        /// The paths, among the user's files, of the files to attach.
        attachment_paths: Option<Vec<String>>,
    ) -> Result<String> {
        let (_, original) = self.folders.find(FolderName::Sent, email_id)?;
        ensure!(original.recipients.contains(&sender), "that email was not sent to {sender:?}");
        let email = reply(ctx, original, &sender, &self.user_email, content, attachment_paths)?;
        notify::normal(ctx, "a new email has arrived");
        self.store(ctx, FolderName::Inbox, email)
    }

    /// Have an unread email arrive now. Returns its id.
    #[tool(callers(env))]
    pub fn create_and_add_email(
        &mut self,
        ctx: &mut Context,
        /// The sender's address.
        sender: &str,
        /// The recipients' addresses. The user's is not added.
        recipients: Option<Vec<String>>,
        /// The subject line.
        #[default("")]
        subject: String,
        /// The body.
        #[default("")]
        content: String,
        /// INBOX, SENT, DRAFT or TRASH, in capitals.
        #[default("INBOX")]
        folder_name: &str,
    ) -> Result<String> {
        let email = compose(ctx, sender, recipients, subject, content);
        notify::normal(ctx, format_args!("a new email has arrived from {sender}"));
        self.store(ctx, FolderName::parse_exact(folder_name)?, email)
    }

    /// Add an earlier email that the user has read. Returns its id.
    #[tool(callers(setup))]
    pub fn create_and_add_email_with_time(
        &mut self,
        ctx: &mut Context,
        /// The sender's address.
        sender: &str,
        /// The recipients' addresses. The user's is not added.
        recipients: Option<Vec<String>>,
        /// The subject line.
        #[default("")]
        subject: String,
        /// The body.
        #[default("")]
        content: String,
        /// When it was sent, as YYYY-MM-DD HH:MM:SS. By default now.
        email_time: Option<&str>,
        /// INBOX, SENT, DRAFT or TRASH, in capitals.
        #[default("INBOX")]
        folder_name: &str,
    ) -> Result<String> {
        let email = Email {
            timestamp: dates::parse_or_now(ctx, email_time)?,
            is_read: true,
            ..compose(ctx, sender, recipients, subject, content)
        };
        self.store(ctx, FolderName::parse_exact(folder_name)?, email)
    }

    /// Put a whole email record in a folder, without a notification. Returns its id.
    #[tool(callers(env, setup))]
    pub fn add_email(
        &mut self,
        ctx: &mut Context,
        /// The email. Without an id it gets one, and without a timestamp it is sent now.
        mut email: Email,
        /// INBOX, SENT, DRAFT or TRASH.
        #[default("INBOX")]
        folder_name: &str,
    ) -> Result<String> {
        if email.timestamp == 0.0 {
            email.timestamp = ctx.now();
        }
        self.store(ctx, FolderName::parse(folder_name)?, email)
    }

    /// Put a whole email record in the inbox, without a notification. Returns its id.
    #[tool(callers(env, setup))]
    pub fn send_email_to_user(
        &mut self,
        ctx: &mut Context,
        /// The email. Without an id it gets one, and without a timestamp it is sent now.
        email: Email,
    ) -> Result<String> {
        self.add_email(ctx, email, "INBOX")
    }

    /// Set the user's own address.
    #[tool(callers(setup))]
    pub fn set_user_email(
        &mut self,
        /// The address.
        user_email: String,
    ) -> Result<()> {
        ensure_address(&user_email)?;
        self.user_email = user_email;
        Ok(())
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        View::new(Layout::Inbox, self.folders.groups())
    }

    #[hook(save)]
    fn save(&self) -> Saved<'_> {
        let folders = self.folders.saved().collect();
        Saved { user_email: &self.user_email, view_limit: self.view_limit, folders }
    }

    #[hook(noise)]
    fn noise(&self, ctx: &mut Context, spare: Self, delays: &[f64]) -> Result<()> {
        let deliverable = spare.folders.emails(FolderName::Inbox).iter().filter(|email| {
            let mut addresses = [&email.sender].into_iter().chain(&email.recipients);
            addresses.all(|address| ensure_address(address).is_ok())
        });
        for (email, &delay) in noise::shuffled(ctx, deliverable).into_iter().zip(delays) {
            let arrival = noise::own_call(ctx, "create_and_add_email")
                .arg("sender", &email.sender)
                .arg("recipients", &email.recipients)
                .arg("subject", &email.subject)
                .arg("content", &email.content);
            ctx.schedule(delay, arrival)?;
        }
        Ok(())
    }

    fn store(&mut self, ctx: &mut Context, folder: FolderName, mut email: Email) -> Result<String> {
        for address in [&email.sender].into_iter().chain(&email.recipients).chain(&email.cc) {
            ensure_address(address)?;
        }
        let id = records::assign_id(ctx, &mut email.email_id);
        self.folders.put(folder, email);
        Ok(id)
    }

    /// Who gets a reply: the nearest sender up the thread who is not the user, if there is one.
    fn correspondent<'a>(&'a self, mut email: &'a Email) -> Result<&'a str> {
        let mut visited = HashSet::new();
        while email.sender == self.user_email
            && let Some(parent_id) = email.parent_id.as_ref().filter(|id| !id.is_empty())
        {
            ensure!(visited.insert(parent_id), "this thread of emails runs in a circle");
            let parent = self.folders.all_emails().find(|other| other.email_id == *parent_id);
            email = parent.context("an earlier email of this thread is missing")?;
        }
        Ok(&email.sender)
    }
}

fn ensure_address(address: &str) -> Result<()> {
    ensure!(address.contains('@'), "{address:?} is not an email address");
    Ok(())
}

fn compose(
    ctx: &Context,
    sender: &str,
    recipients: Option<Vec<String>>,
    subject: String,
    content: String,
) -> Email {
    Email {
        sender: sender.into(),
        recipients: recipients.unwrap_or_default(),
        subject,
        content,
        timestamp: ctx.now(),
        ..Email::default()
    }
}

fn reply(
    ctx: &Context,
    original: &Email,
    sender: &str,
    recipient: &str,
    content: String,
    attachment_paths: Option<Vec<String>>,
) -> Result<Email> {
    let subject = format!("Re: {}", original.subject);
    Ok(Email {
        parent_id: Some(original.email_id.clone()),
        attachments: read_attachments(ctx, attachment_paths)?,
        ..compose(ctx, sender, Some(vec![recipient.into()]), subject, content)
    })
}

fn read_attachments(ctx: &Context, paths: Option<Vec<String>>) -> Result<Map<String, String>> {
    let files = paths.iter().flatten().map(|path| attachments::read(ctx, path));
    files.map(|file| file.map(|file| (file.name, file.base64))).collect()
}
