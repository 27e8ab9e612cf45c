//! Loading, saving and setting up, and the places where these apps part from ARE's.

use serde_json::{Value, json};
use soundstage_api::Bytes;

use super::session::World;

#[test]
fn a_state_may_have_nulls_gaps_and_unknown_keys() {
    let email = json!({"email_id": "e", "is_read": null, "cc": null, "attachments": null, "x": 1});
    let mut world = World::new()
        .app("Emails", json!({"folders": {"INBOX": {"emails": [email]}}}))
        .app("Contacts", json!({"contacts": {"c": {"first_name": "Ana", "gender": null}}}))
        .app("Chats", json!({"conversations": null, "name_to_id": {"Ana": "u"}}))
        .app("RentAFlat", json!({"apartments": {"a": {}}, "saved_apartments": ["gone", "a"]}))
        .play();
    assert_eq!(world.call("Emails__list_emails", json!({}))["emails"][0]["is_read"], false);
    assert_eq!(
        world.call("Contacts__search_contacts", json!({"query": "ana"}))[0]["contact_id"],
        "c"
    );
    assert_eq!(world.call("Chats__get_user_id", json!({"user_name": "Ana"})), "u");
    assert_eq!(world.state("RentAFlat")["saved_apartments"], json!(["a"]));
}

#[test]
fn the_contents_of_a_file_that_was_set_up_are_saved() {
    let content = json!(Bytes::from("milk"));
    let mut world = World::new().app("Files", Value::Null).play();
    world.call("Files__create_file", json!({"path": "lists/shop.txt", "content": content}));
    let mut reloaded = World::new().app("Files", world.state("Files")).play();
    assert_eq!(reloaded.call("Files__cat", json!({"path": "lists/shop.txt"})), content);
}

#[test]
fn a_reminder_in_a_state_falls_due() {
    let reminder = json!({
        "reminder_id": "r", "title": "Stir", "description": "",
        "due_datetime": "1970-01-01T00:01:00+00:00",
    });
    let entry = json!({"reminder": reminder, "due": 60, "series": "r", "is_delivered": false});
    let state = json!({"reminders": {"r": entry}});
    let mut world = World::starting_at(1.0).app("ReminderApp", state).play();
    world.wait(60.0);
    assert_eq!(world.notifications().len(), 1);
}

#[test]
fn an_empty_chat_app_can_be_set_up() {
    let mut world = World::new().app("Chats", Value::Null).play();
    let user = world.call("Chats__set_current_user", json!({"user_name": "Kim Lee"}));
    let ana = world.call("Chats__add_user", json!({"user_name": "Ana Roy"}));
    let chat = world.call("Chats__open_conversation", json!({"user_id": ana}));
    assert_eq!(world.call("Chats__send_message", json!({"user_id": ana})), chat);
    assert_eq!(world.state("Chats")["name_to_id"], json!({"Kim Lee": user, "Ana Roy": ana}));
}

#[test]
fn products_of_one_name_are_all_listed() {
    let products = json!({"p1": {"name": "Tea"}, "p2": {"name": "Tea"}});
    let mut world = World::new().app("Shopping", json!({"products": products})).play();
    let page = world.call("Shopping__list_all_products", json!({}));
    assert_eq!(page["products"], json!({"Tea": "p1", "Tea (p2)": "p2"}));
}

#[test]
fn the_wait_for_a_cab_counts_down() {
    let mut world = World::new().app("Cabs", Value::Null).play();
    let trip = json!({"start_location": "A", "end_location": "B", "service_type": "Van"});
    let promised = world.call("Cabs__order_ride", trip)["delay"].as_f64().unwrap();
    world.wait(120.0);
    assert_eq!(world.call("Cabs__get_current_ride_status", json!({}))["delay"], promised - 2.0);
    world.wait(3600.0);
    assert_eq!(world.call("Cabs__get_current_ride_status", json!({}))["delay"], 0.0);
}

#[test]
fn a_monthly_reminder_needs_a_day_that_the_coming_months_have() {
    let mut world = World::new().app("ReminderApp", Value::Null).play();
    let reminder = json!({
        "title": "Rent", "description": "", "due_datetime": "2024-01-31 12:00:00",
        "repetition_unit": "month",
    });
    world.assert_refuses("ReminderApp__add_reminder", reminder, "that day");
    assert_eq!(world.call("ReminderApp__get_all_reminders", json!({})), json!([]));
}
