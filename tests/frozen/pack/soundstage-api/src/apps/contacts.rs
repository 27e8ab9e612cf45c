//! The user's address book.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PageInfo, null_as_default};
use crate::handle;
use crate::wire::Object;

/// The user's address book. A tool that adds a contact returns its id.
#[handle(class = "ContactsApp")]
pub trait Contacts {
    fn get_contacts(offset: Option<usize>) -> ContactPage;
    fn get_contact(contact_id: String) -> Contact;
    fn get_current_user_details() -> Contact;
    fn search_contacts(query: String) -> Vec<Contact>;
    fn add_new_contact(
        first_name: String,
        last_name: String,
        gender: Option<Gender>,
        age: Option<u32>,
        nationality: Option<String>,
        city_living: Option<String>,
        country: Option<String>,
        status: Option<Status>,
        job: Option<String>,
        description: Option<String>,
        phone: Option<String>,
        email: Option<String>,
        address: Option<String>,
    ) -> String;
    /// `updates` maps fields of [`Contact`] to their new values: `json!({"job": "Baker"})`.
    fn edit_contact(contact_id: String, updates: Object) -> String;
    fn delete_contact(contact_id: String) -> String;

    /// Set-up: stores a whole record, which may be a namesake or, with `is_user`, the user's own.
    fn add_contact(contact: Contact) -> String;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Contact {
    pub first_name: String,
    pub last_name: String,
    #[serde(deserialize_with = "null_as_default")]
    pub contact_id: String,
    #[serde(deserialize_with = "null_as_default")]
    pub is_user: bool,
    #[serde(deserialize_with = "null_as_default")]
    pub gender: Gender,
    pub age: Option<u32>,
    pub nationality: Option<String>,
    pub city_living: Option<String>,
    pub country: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub status: Status,
    pub job: Option<String>,
    pub description: Option<String>,
    pub phone: Option<String>,
    pub email: Option<String>,
    pub address: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Gender {
    Female,
    Male,
    Other,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Status {
    Student,
    Employed,
    Unemployed,
    Retired,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactPage<C = Contact> {
    pub contacts: Vec<C>,
    pub metadata: PageInfo,
}
