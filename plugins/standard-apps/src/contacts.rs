use soundstage_api::apps::contacts::{Contact, ContactPage, Gender, Status};
use soundstage_api::apps::null_as_default;
use soundstage_api::interfaces::{Layout, User, View};
use soundstage_api::prelude::*;
use soundstage_api::suggest;
use soundstage_api::wire::Object;

use crate::paging::Page;
use crate::records;
use crate::search::{Query, eq_ignoring_case};

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Contacts {
    #[serde(deserialize_with = "null_as_default")]
    contacts: Map<String, Contact>,
    view_limit: usize,
}

impl Default for Contacts {
    fn default() -> Self {
        Self { contacts: Map::new(), view_limit: 10 }
    }
}

/// The user's address book, which also holds the user's own details.
#[app(class = "ContactsApp", interfaces("user_profile", "view"))]
impl Contacts {
    /// List a page of the contacts, in full and unsorted. `metadata` gives the page's range and the
    /// total; the next page starts where the range ends.
    #[tool(callers(agent, setup))]
    pub fn get_contacts(
        &self,
        /// How many contacts to skip.
        #[default(0)]
        offset: usize,
    ) -> ContactPage<&Contact> {
        let page = Page { offset, limit: self.view_limit };
        let contacts = page.of(self.contacts.values()).collect();
        ContactPage { contacts, metadata: page.info(self.contacts.len()) }
    }

    /// Get one contact by its id.
    #[tool(callers(agent, setup))]
    pub fn get_contact(
        &self,
        /// The `contact_id`, from `get_contacts` or `search_contacts`.
        contact_id: &str,
    ) -> Result<&Contact> {
        records::get(&self.contacts, "contact", contact_id)
    }

    /// Get the user's own contact: name, home address, phone, email and the rest.
    #[tool(callers(agent, setup))]
    pub fn get_current_user_details(&self) -> Result<&Contact> {
        self.contacts.values().find(|contact| contact.is_user).context("no contact is the user's")
    }

    /// Find all contacts whose name, phone number or email address contains a text. To find people
    /// by anything else, such as job or city, page through `get_contacts`.
    pub fn search_contacts(
        &self,
        /// Matched as one piece, ignoring case; the spelling must be right.
        query: &str,
    ) -> Vec<&Contact> {
        let mut query = Query::new(query);
        let hits = self.contacts.values().filter(|contact| {
            let Contact { first_name, last_name, phone, email, .. } = contact;
            query.is_in_joined(&[first_name, " ", last_name])
                || query.is_in_joined(&[last_name, " ", first_name])
                || query.is_in_any(phone.iter().chain(email))
        });
        hits.collect()
    }

    /// Add a contact, and return its id. Fails if a contact already has that first and last name.
    #[tool(callers(agent, setup))]
    pub fn add_new_contact(
        &mut self,
        ctx: &mut Context,
        /// Their first name.
        #[compare(trimmed)]
        first_name: String,
        /// Their last name.
        #[compare(trimmed)]
        last_name: String,
        /// Female, Male, Other or Unknown.
        #[compare(ignore)]
        gender: Option<Gender>,
        /// Their age in years, from 1 to 100.
        #[compare(ignore)]
        age: Option<u32>,
        /// Their nationality.
        #[compare(ignore)]
        nationality: Option<String>,
        /// The city they live in.
        #[compare(ignore)]
        city_living: Option<String>,
        /// The country they live in.
        #[compare(ignore)]
        country: Option<String>,
        /// Student, Employed, Unemployed, Retired or Unknown.
        #[compare(ignore)]
        status: Option<Status>,
        /// Their occupation.
        #[compare(ignore)]
        job: Option<String>,
        /// Notes about them.
        #[compare(ignore)]
        description: Option<String>,
        /// Their phone number.
        #[compare(digits)]
        phone: Option<String>,
        /// Their email address.
        #[compare(trimmed)]
        email: Option<String>,
        /// Their postal address.
        #[compare(ignore)]
        address: Option<String>,
    ) -> Result<String> {
        let contact = Contact {
            first_name,
            last_name,
            contact_id: String::new(),
            is_user: false,
            gender: gender.unwrap_or_default(),
            age,
            nationality,
            city_living,
            country,
            status: status.unwrap_or_default(),
            job,
            description,
            phone,
            email,
            address,
        };
        let name = full_name(&contact);
        let is_namesake = |other: &&Contact| eq_ignoring_case(&full_name(other), &name);
        if let Some(namesake) = self.contacts.values().find(is_namesake) {
            bail!("{name} is a contact already, with the id {}", namesake.contact_id);
        }
        self.add_contact(ctx, contact)
    }

    /// Change some of a contact's fields, and leave the others as they are.
    #[tool(callers(agent, setup))]
    pub fn edit_contact(
        &mut self,
        /// The `contact_id`, from `get_contacts` or `search_contacts`.
        #[compare(exact)]
        contact_id: &str,
        /// From field name to new value, such as {"job": "Baker", "age": 41}. The fields are those of
        /// `add_new_contact`. Null clears any of them but the names, gender and status.
        #[compare(text)]
        updates: Object,
    ) -> Result<String> {
        let contact = records::get_mut(&mut self.contacts, "contact", contact_id)?;
        for (field, value) in updates {
            *contact = edited(contact, &field, value)?;
        }
        ensure_plausible_age(contact)?;
        Ok(format!("Updated the contact {contact_id}."))
    }

    /// Delete a contact.
    #[tool(callers(agent, setup))]
    pub fn delete_contact(
        &mut self,
        /// The `contact_id`, from `get_contacts` or `search_contacts`.
        #[compare(exact)]
        contact_id: &str,
    ) -> Result<String> {
        records::remove(&mut self.contacts, "contact", contact_id)?;
        Ok(format!("Deleted the contact {contact_id}."))
    }

    /// Store a whole contact record, in place of any contact with its id. Returns that id.
    #[tool(callers(env, setup))]
    pub fn add_contact(
        &mut self,
        ctx: &mut Context,
        /// The contact; with `is_user`, the user's own. Without an id it gets one.
        mut contact: Contact,
    ) -> Result<String> {
        ensure_plausible_age(&contact)?;
        let id = records::assign_id(ctx, &mut contact.contact_id);
        self.contacts.insert(id.clone(), contact);
        Ok(id)
    }

    /// Get the user's name and address, or null if no contact is the user's.
    #[tool(callers(app))]
    pub fn user_profile(&self) -> Option<User> {
        let user = self.get_current_user_details().ok()?;
        Some(User::new(full_name(user), user.address.clone()))
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        View::of_items(Layout::Contacts, self.contacts.values().map(crate::view::contact))
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        for (key, contact) in saved.contacts.iter_mut() {
            records::default_id(&mut contact.contact_id, key);
        }
        Ok(saved)
    }
}

fn full_name(contact: &Contact) -> String {
    format!("{} {}", contact.first_name, contact.last_name)
}

fn ensure_plausible_age(contact: &Contact) -> Result<()> {
    ensure!(contact.age.is_none_or(|age| (1..=100).contains(&age)), "an age must be from 1 to 100");
    Ok(())
}

/// Sets a field by way of JSON, so that the record's own definition checks its name and its type.
fn edited(contact: &Contact, field: &str, value: Value) -> Result<Contact> {
    let mut fields: Object = serde_json::from_value(serde_json::to_value(contact)?)?;
    let Some(old) = fields.get_mut(field) else {
        let hint = suggest::hint(field, fields.keys().map(String::as_str));
        bail!("a contact has no field `{field}`{hint}");
    };
    *old = match field {
        "contact_id" if value != *old => bail!("a contact's id cannot be changed"),
        "gender" | "status" => {
            variant_name(value.as_str().with_context(|| format!("`{field}` must be text"))?).into()
        }
        // The host makes `41.0` an integer only where the schema asks for one, and `updates` is open.
        "age" => {
            let is_whole = |age: &f64| age.fract() == 0.0 && (0.0..1e9).contains(age);
            value.as_f64().filter(is_whole).map_or(value, |age| (age as u32).into())
        }
        _ => value,
    };
    serde_json::from_value(fields.into()).with_context(|| format!("field `{field}`"))
}

/// Turns `male`, `MALE` or `Gender.MALE` into `Male`.
fn variant_name(loose: &str) -> String {
    let word = loose.rsplit_once('.').map_or(loose, |(_, word)| word);
    let mut name = word.to_lowercase();
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}
