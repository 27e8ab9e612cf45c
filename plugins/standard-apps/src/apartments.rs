use indexmap::IndexMap;
use soundstage_api::apps::apartments::Apartment;
use soundstage_api::apps::null_as_default;
use soundstage_api::prelude::*;

use crate::search::{Query, eq_ignoring_case};
use crate::{noise, notify, records};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Apartments {
    #[serde(deserialize_with = "null_as_default")]
    apartments: Map<String, Apartment>,
    /// Ids, in the order of saving.
    #[serde(deserialize_with = "null_as_default")]
    saved_apartments: List<String>,
}

/// Apartments to rent: search the listings and keep a list of favourites.
#[app(class = "ApartmentListingApp")]
impl Apartments {
    /// Get every listed apartment in full, by id. That can be long; `search_apartments` narrows it.
    #[tool(callers(agent, setup))]
    pub fn list_all_apartments(&self) -> &Map<String, Apartment> {
        &self.apartments
    }

    /// Get one apartment by its id.
    #[tool(callers(agent, setup))]
    pub fn get_apartment_details(
        &self,
        /// The `apartment_id`, from a listing or a search.
        apartment_id: &str,
    ) -> Result<&Apartment> {
        records::get(&self.apartments, "apartment", apartment_id)
    }

    /// Get the apartments that pass all the given filters, by id. A filter that is left out, empty
    /// or 0 lets everything pass. Case is ignored except where noted.
    #[tool(callers(agent, setup))]
    pub fn search_apartments(
        &self,
        /// A part of the listing's name.
        name: Option<&str>,
        /// A part of the location.
        location: Option<&str>,
        /// The exact zip code.
        zip_code: Option<&str>,
        /// The lowest rent, inclusive.
        min_price: Option<f64>,
        /// The highest rent, inclusive.
        max_price: Option<f64>,
        /// The exact number of bedrooms.
        number_of_bedrooms: Option<i64>,
        /// The exact number of bathrooms.
        number_of_bathrooms: Option<i64>,
        /// The whole property type as listings spell it, such as "Apartment" or "House".
        property_type: Option<&str>,
        /// The least floor area, in square feet.
        square_footage: Option<i64>,
        /// The whole value as listings spell it, such as "Furnished". Listings without one pass.
        furnished_status: Option<&str>,
        /// The whole value as listings spell it, such as "Ground floor". Here case matters.
        floor_level: Option<&str>,
        /// The whole value as listings spell it, such as "Cats allowed". Listings without one pass.
        pet_policy: Option<&str>,
        /// The whole value as listings spell it, such as "1 year". Listings without one pass.
        lease_term: Option<&str>,
        /// Amenities that must all be there, each as listings spell it.
        amenities: Option<Vec<String>>,
        /// Whether to search only the saved apartments.
        #[default(false)]
        saved_only: bool,
    ) -> IndexMap<&str, &Apartment> {
        let mut name = Query::new(name.unwrap_or_default());
        let mut location = Query::new(location.unwrap_or_default());
        let passes_all = |flat: &&Apartment| {
            passes(min_price, |price| flat.price >= price)
                && passes(max_price, |price| flat.price <= price)
                && passes(number_of_bedrooms, |count| flat.bedrooms == count)
                && passes(number_of_bathrooms, |count| flat.bathrooms == count)
                && passes(square_footage, |area| flat.square_footage >= area)
                && passes(zip_code, |code| flat.zip_code == code)
                && passes(floor_level, |level| flat.floor_level.as_deref() == Some(level))
                && passes(property_type, |kind| eq_ignoring_case(&flat.property_type, kind))
                && passes(furnished_status, |status| agrees(&flat.furnished_status, status))
                && passes(pet_policy, |policy| agrees(&flat.pet_policy, policy))
                && passes(lease_term, |term| agrees(&flat.lease_term, term))
                && amenities.iter().flatten().all(|amenity| offers(flat, amenity))
                && name.is_in(&flat.name)
                && location.is_in(&flat.location)
        };
        if saved_only {
            by_id(self.saved().filter(passes_all))
        } else {
            by_id(self.apartments.values().filter(passes_all))
        }
    }

    /// Add an apartment to the user's saved list. Saving it again does no harm.
    #[tool(callers(agent, setup))]
    pub fn save_apartment(
        &mut self,
        /// The `apartment_id`, from a listing or a search.
        #[compare(exact)]
        apartment_id: String,
    ) -> Result<()> {
        if self.saved_position(&apartment_id).is_none() {
            records::get_mut(&mut self.apartments, "apartment", &apartment_id)?.saved = true;
            self.saved_apartments.push(apartment_id);
        }
        Ok(())
    }

    /// Take an apartment off the user's saved list. Fails if it is not on it.
    #[tool(callers(agent, setup))]
    pub fn remove_saved_apartment(
        &mut self,
        /// The `apartment_id`, from `list_saved_apartments`.
        #[compare(exact)]
        apartment_id: &str,
    ) -> Result<()> {
        records::get_mut(&mut self.apartments, "apartment", apartment_id)?.saved = false;
        let position = self.saved_position(apartment_id).context("that apartment is not saved")?;
        self.saved_apartments.remove(position);
        Ok(())
    }

    /// Get the user's saved apartments in full, by id and in the order of saving.
    #[tool(callers(agent, setup))]
    pub fn list_saved_apartments(&self) -> IndexMap<&str, &Apartment> {
        by_id(self.saved())
    }

    /// List a new apartment. Returns its id.
    #[tool(callers(env, setup))]
    pub fn add_new_apartment(
        &mut self,
        ctx: &mut Context,
        /// The listing's name.
        name: String,
        /// The city or neighbourhood.
        location: String,
        /// The zip code.
        zip_code: String,
        /// The rent.
        price: f64,
        /// The number of bedrooms.
        number_of_bedrooms: i64,
        /// The number of bathrooms.
        number_of_bathrooms: i64,
        /// The floor area, in square feet.
        square_footage: i64,
        /// Such as "Apartment" or "House".
        #[default("")]
        property_type: String,
        /// Such as "Furnished".
        #[default("")]
        furnished_status: String,
        /// Such as "Ground floor".
        #[default("")]
        floor_level: String,
        /// Such as "Cats allowed".
        #[default("")]
        pet_policy: String,
        /// Such as "1 year".
        #[default("")]
        lease_term: String,
        /// What else it offers, such as "Parking".
        amenities: Option<Vec<String>>,
    ) -> String {
        notify::minor(ctx, format_args!("a new apartment is listed: {name}"));
        let id = ctx.new_id();
        let apartment = Apartment {
            name,
            location,
            zip_code,
            price,
            bedrooms: number_of_bedrooms,
            bathrooms: number_of_bathrooms,
            property_type,
            square_footage,
            furnished_status: Some(furnished_status),
            floor_level: Some(floor_level),
            pet_policy: Some(pet_policy),
            lease_term: Some(lease_term),
            apartment_id: id.clone(),
            amenities: Some(amenities.unwrap_or_default()),
            saved: false,
        };
        self.apartments.insert(id.clone(), apartment);
        id
    }

    /// Change an apartment's rent. Returns its id.
    #[tool(callers(env, setup))]
    pub fn update_apartment(
        &mut self,
        /// The apartment's id.
        apartment_id: String,
        /// The new rent.
        new_price: f64,
    ) -> Result<String> {
        records::get_mut(&mut self.apartments, "apartment", &apartment_id)?.price = new_price;
        Ok(apartment_id)
    }

    /// Take an apartment off the market, and off the saved list.
    #[tool(callers(env, setup))]
    pub fn delete_apartment(
        &mut self,
        /// The apartment's id.
        apartment_id: &str,
    ) -> Result<()> {
        records::remove(&mut self.apartments, "apartment", apartment_id)?;
        if let Some(position) = self.saved_position(apartment_id) {
            self.saved_apartments.remove(position);
        }
        Ok(())
    }

    #[hook(noise)]
    fn noise(&self, ctx: &mut Context, spare: Self, delays: &[f64]) -> Result<()> {
        let flats = noise::shuffled(ctx, spare.apartments.values());
        for (flat, &delay) in flats.into_iter().zip(delays) {
            let listing = noise::own_call(ctx, "add_new_apartment")
                .arg("name", &flat.name)
                .arg("location", &flat.location)
                .arg("zip_code", &flat.zip_code)
                .arg("price", flat.price)
                .arg("number_of_bedrooms", flat.bedrooms)
                .arg("number_of_bathrooms", flat.bathrooms)
                .arg("square_footage", flat.square_footage)
                .arg("property_type", &flat.property_type)
                .arg("furnished_status", flat.furnished_status.as_deref().unwrap_or_default())
                .arg("floor_level", flat.floor_level.as_deref().unwrap_or_default())
                .arg("pet_policy", flat.pet_policy.as_deref().unwrap_or_default())
                .arg("lease_term", flat.lease_term.as_deref().unwrap_or_default())
                .arg("amenities", &flat.amenities);
            ctx.schedule(delay, listing)?;
        }
        Ok(())
    }

    #[hook(load)]
    fn load(mut saved: Self, _: &mut Context) -> Result<Self> {
        saved.apartments.iter_mut().for_each(|(key, flat)| flat.apartment_id.clone_from(key));
        // An id whose apartment has been deleted is dropped.
        saved.saved_apartments.retain(|id| saved.apartments.contains_key(id));
        for id in &saved.saved_apartments {
            records::get_mut(&mut saved.apartments, "apartment", id)?.saved = true;
        }
        Ok(saved)
    }

    fn saved(&self) -> impl Iterator<Item = &Apartment> {
        self.saved_apartments.iter().filter_map(|id| self.apartments.get(id))
    }

    fn saved_position(&self, apartment_id: &str) -> Option<usize> {
        self.saved_apartments.iter().position(|id| id == apartment_id)
    }
}

fn by_id<'a>(flats: impl Iterator<Item = &'a Apartment>) -> IndexMap<&'a str, &'a Apartment> {
    flats.map(|flat| (flat.apartment_id.as_str(), flat)).collect()
}

/// A filter that is absent, zero or empty lets everything pass.
fn passes<T: Default + PartialEq>(filter: Option<T>, test: impl FnOnce(T) -> bool) -> bool {
    filter.filter(|wanted| *wanted != T::default()).is_none_or(test)
}

/// A listing that says nothing on a point agrees with any wish.
fn agrees(listed: &Option<String>, wanted: &str) -> bool {
    passes(listed.as_deref(), |listed| eq_ignoring_case(listed, wanted))
}

fn offers(flat: &Apartment, amenity: &str) -> bool {
    flat.amenities.iter().flatten().any(|offered| eq_ignoring_case(offered, amenity))
}
