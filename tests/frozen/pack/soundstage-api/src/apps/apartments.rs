//! Apartments to rent.

use serde::{Deserialize, Serialize};

use super::null_as_default;
use crate::{Map, handle};

/// Apartments to rent, and the user's list of saved ones. Maps are by apartment id.
#[handle(class = "ApartmentListingApp")]
pub trait Apartments {
    fn list_all_apartments() -> Map<String, Apartment>;
    fn get_apartment_details(apartment_id: String) -> Apartment;
    fn search_apartments(
        name: Option<String>,
        location: Option<String>,
        zip_code: Option<String>,
        min_price: Option<f64>,
        max_price: Option<f64>,
        number_of_bedrooms: Option<i64>,
        number_of_bathrooms: Option<i64>,
        property_type: Option<String>,
        square_footage: Option<i64>,
        furnished_status: Option<String>,
        floor_level: Option<String>,
        pet_policy: Option<String>,
        lease_term: Option<String>,
        amenities: Option<Vec<String>>,
        saved_only: Option<bool>,
    ) -> Map<String, Apartment>;
    fn save_apartment(apartment_id: String);
    fn remove_saved_apartment(apartment_id: String);
    fn list_saved_apartments() -> Map<String, Apartment>;

    /// Returns the apartment's id. A minor notification.
    fn add_new_apartment(
        name: String,
        location: String,
        zip_code: String,
        price: f64,
        number_of_bedrooms: i64,
        number_of_bathrooms: i64,
        square_footage: i64,
        property_type: Option<String>,
        furnished_status: Option<String>,
        floor_level: Option<String>,
        pet_policy: Option<String>,
        lease_term: Option<String>,
        amenities: Option<Vec<String>>,
    ) -> String;
    fn update_apartment(apartment_id: String, new_price: f64) -> String;
    fn delete_apartment(apartment_id: String);
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Apartment {
    pub name: String,
    pub location: String,
    pub zip_code: String,
    pub price: f64,
    pub bedrooms: i64,
    pub bathrooms: i64,
    #[serde(deserialize_with = "null_as_default")]
    pub property_type: String,
    pub square_footage: i64,
    pub furnished_status: Option<String>,
    pub floor_level: Option<String>,
    pub pet_policy: Option<String>,
    pub lease_term: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub apartment_id: String,
    pub amenities: Option<Vec<String>>,
    #[serde(deserialize_with = "null_as_default")]
    pub saved: bool,
}
