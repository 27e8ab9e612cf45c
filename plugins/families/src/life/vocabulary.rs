//! What lives are made of. No name is an ordinary word, or stands in two lists.

#[rustfmt::skip]
pub const FIRST_NAMES: &[&str] = &[
    "Aarav", "Abena", "Adrian", "Aiko", "Alina", "Amara", "Anders", "Anika", "Arjun", "Astrid",
    "Beatriz", "Bilal", "Bruno", "Camila", "Carmen", "Chidi", "Clara", "Dalia", "Daniel", "Darius",
    "Diego", "Dmitri", "Ebru", "Elena", "Elias", "Emeka", "Emil", "Esther", "Farah", "Felix",
    "Fiona", "Gabriel", "Giulia", "Goran", "Greta", "Hamza", "Hana", "Hassan", "Helena", "Henrik",
    "Ibrahim", "Ilse", "Imani", "Ines", "Ingrid", "Isaac", "Jamal", "Javier", "Jonas", "Julia",
    "Kamal", "Karin", "Keiko", "Kenji", "Kofi", "Laila", "Lars", "Leila", "Liam", "Lucia", "Luka",
    "Malik", "Marek", "Marta", "Mateo", "Meera", "Milan", "Mirela", "Nadia", "Naomi", "Nikhil",
    "Noemi", "Nuno", "Olga", "Omar", "Oskar", "Paolo", "Petra", "Priya", "Rafael", "Rania",
    "Renata", "Rohan", "Samir", "Sanna", "Selin", "Simone", "Soren", "Tariq", "Teresa", "Tomas",
    "Valeria", "Viktor", "Yara", "Yusuf", "Zainab",
];

#[rustfmt::skip]
pub const LAST_NAMES: &[&str] = &[
    "Abara", "Adeyemi", "Almeida", "Andersen", "Aydin", "Bakker", "Banerjee", "Barros", "Bauer",
    "Bergstrom", "Bianchi", "Boateng", "Brennan", "Cardoso", "Castillo", "Chaudhry", "Chen",
    "Costa", "Dahl", "Demir", "Diallo", "Dimitrov", "Dubois", "Eriksen", "Esposito", "Farouk",
    "Ferreira", "Fischer", "Fontaine", "Fujita", "Gallagher", "Garcia", "Georgiou", "Gupta",
    "Haddad", "Halvorsen", "Hartmann", "Hoang", "Horvat", "Ibarra", "Ito", "Ivanova", "Jansen",
    "Joshi", "Kamara", "Kaplan", "Karlsson", "Kaya", "Khalil", "Kowalski", "Kruger", "Larsen",
    "Laurent", "Lindqvist", "Lombardi", "Mahlangu", "Marino", "Medina", "Mensah", "Molnar",
    "Moreau", "Murphy", "Nakamura", "Navarro", "Nguyen", "Novak", "Nowak", "Nyberg", "Okafor",
    "Oliveira", "Ortega", "Osei", "Pavlov", "Pereira", "Petrov", "Quinn", "Rahman", "Reyes",
    "Ricci", "Romano", "Saleh", "Santos", "Sato", "Schneider", "Sharma", "Silva", "Sokolov",
    "Tanaka", "Torres", "Usman", "Varga", "Vasquez", "Weber", "Yilmaz", "Zhang", "Zielinski",
];

#[rustfmt::skip]
pub const JOBS: &[&str] = &[
    "accountant", "architect", "baker", "beekeeper", "bookbinder", "carpenter", "caterer",
    "cleaner", "copywriter", "decorator", "dentist", "designer", "electrician", "florist",
    "gardener", "hairdresser", "illustrator", "joiner", "lawyer", "locksmith", "mechanic",
    "optician", "photographer", "physiotherapist", "plumber", "potter", "roofer", "surveyor",
    "tailor", "translator", "tutor", "vet",
];

#[rustfmt::skip]
pub const CITIES: &[&str] = &[
    "Accra", "Antwerp", "Auckland", "Bergen", "Bilbao", "Bologna", "Boston", "Brisbane", "Bristol",
    "Calgary", "Cork", "Denver", "Dresden", "Durban", "Gdansk", "Ghent", "Glasgow", "Graz", "Izmir",
    "Kyoto", "Leipzig", "Lima", "Lisbon", "Lyon", "Malmo", "Nairobi", "Ottawa", "Porto", "Pune",
    "Seville", "Tallinn", "Utrecht",
];

#[rustfmt::skip]
pub const STREETS: &[&str] = &[
    "Acacia Road", "Alder Street", "Birch Lane", "Bridge Street", "Canal Walk", "Cedar Avenue",
    "Chapel Row", "Elm Grove", "Ferry Road", "Foundry Street", "Hazel Close", "Juniper Way",
    "Linden Avenue", "Maple Drive", "Market Street", "Meadow Lane", "Mill Road", "Orchard Way",
    "Quarry Hill", "Rowan Street", "Station Road", "Tanner Row", "Walnut Grove", "Willow Walk",
];

#[rustfmt::skip]
pub const MAIL_HOSTS: &[&str] = &[
    "post.example", "inbox.example", "letters.example", "mailbox.example", "fastpost.example",
];

/// At most one contact is each of these to the user.
#[rustfmt::skip]
pub const RELATIONS: &[&str] = &[
    "cousin", "landlord", "neighbour", "business partner", "mentor", "former flatmate",
    "running partner", "bandmate", "chess partner", "godparent",
];

#[rustfmt::skip]
pub const ACQUAINTANCES: &[&str] = &[
    "Met at a conference.", "Friend from university.", "Friend from the choir.",
    "Recommended by a friend.", "We volunteer together.", "Met on a language course.",
    "From the climbing gym.", "Used to work with me.",
];

#[rustfmt::skip]
pub const PROJECTS: &[&str] = &[
    "Allotment", "Archive", "Attic", "Balcony", "Boathouse", "Brochure", "Catalogue", "Charity",
    "Cookbook", "Courtyard", "Exhibition", "Festival", "Fundraiser", "Garage", "Greenhouse",
    "Handbook", "Kitchen", "Logo", "Marathon", "Mural", "Newsletter", "Orchestra", "Playground",
    "Podcast", "Portfolio", "Reunion", "Roof", "Shopfront", "Studio", "Terrace", "Tournament",
    "Website",
];

#[rustfmt::skip]
pub const OCCASIONS: &[&str] = &[
    "briefing", "budget review", "catch-up", "check-in", "consultation", "debrief", "design review",
    "site visit", "handover", "kick-off", "planning", "progress call", "rehearsal", "sign-off",
    "walkthrough", "workshop",
];

#[rustfmt::skip]
pub const PLACES: &[&str] = &[
    "Cafe Aurora", "Cafe Marlow", "Central Library", "City Hall", "Corner Bistro", "Dockside Hotel",
    "Eastgate Office", "Harbour House", "Lantern Hall", "Northside Centre", "Old Brewery",
    "Park Pavilion", "Riverside Club", "Southbank Gallery", "Tower Annex", "Westfield Hub",
];

#[rustfmt::skip]
pub const EVENT_TAGS: &[&str] = &[
    "work", "personal", "volunteering",
];

#[rustfmt::skip]
pub const GOODS: &[&str] = &[
    "apron", "backpack", "bath towel", "bike bell", "blanket", "bookend", "cushion", "desk lamp",
    "doormat", "flask", "kettle", "laptop sleeve", "lunch box", "mug", "notebook", "picnic rug",
    "plant pot", "raincoat", "scarf", "teapot", "tote bag", "umbrella", "wall clock", "yoga mat",
];

#[rustfmt::skip]
pub const BRANDS: &[&str] = &[
    "Alvik", "Borealis", "Corvid", "Dunmore", "Eskel", "Fjell", "Galdo", "Hestia", "Iskra",
    "Jorvik", "Kestrel", "Lumo", "Mistral", "Norra", "Orsa", "Pellam",
];

#[rustfmt::skip]
pub const COLOURS: &[&str] = &[
    "black", "blue", "green", "grey", "orange", "red", "white", "yellow",
];

#[rustfmt::skip]
pub const PASTIMES: &[&str] = &[
    "Birdwatching", "Bouldering", "Bowling", "Camping", "Canoeing", "Cycling", "Gardening",
    "Hiking", "Karaoke", "Picnic", "Quiz", "Sailing", "Skating", "Swimming", "Tennis", "Theatre",
];

#[rustfmt::skip]
pub const GATHERINGS: &[&str] = &[
    "club", "crew", "friends", "gang", "group", "regulars",
];

#[rustfmt::skip]
pub const PROVISIONS: &[&str] = &[
    "apples", "biscuits", "coffee", "cups", "first-aid kit", "lemonade", "map", "napkins", "olives",
    "sandwiches", "speaker", "sun cream",
];

#[rustfmt::skip]
pub const ENCLOSURES: &[&str] = &[
    "Draft", "Ideas", "Photos", "Questions", "Quote", "Reading list", "Sketches", "Timetable",
];

#[rustfmt::skip]
pub const NEWSLETTERS: &[&str] = &[
    "Bookshelf Digest", "City Listings", "Cooking Letter", "Deal Radar", "Science Roundup",
    "Travel Dispatch",
];

#[rustfmt::skip]
pub const DOORS: &[&str] = &[
    "back gate", "bike shed", "front door", "garage", "key safe", "studio",
];

#[rustfmt::skip]
pub const MESSAGES: &[&str] = &[
    "Call me when you are free", "Happy birthday", "I am running late", "I found your keys",
    "I have booked the table", "I left the parcel next door", "I will bring the drawings",
    "Lunch is on me", "Safe travels", "See you at the entrance", "Thanks for yesterday",
    "The tickets have arrived",
];
