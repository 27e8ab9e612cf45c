//! What the agent is told, and when.

use serde_json::{Value, json};

use super::session::World;

#[test]
fn news_says_where_to_look_but_not_what_was_written() {
    let mut world = World::new()
        .app("Emails", Value::Null)
        .app("Chats", json!({"conversations": {"c7": {"participant_ids": ["ana", "me"]}}}))
        .app("Calendar", Value::Null)
        .play();
    world.call("Emails__send_email_to_user_only", json!({"sender": "ana@x", "subject": "secret"}));
    let message = json!({"conversation_id": "c7", "sender_id": "ana", "content": "secret"});
    world.call("Chats__create_and_add_message", message);
    let event = json!({"who_add": "Ana", "title": "secret"});
    let id = world.call("Calendar__add_calendar_event_by_attendee", event);
    let deletion = json!({"event_id": id, "who_delete": "Ana"});
    world.call("Calendar__delete_calendar_event_by_attendee", deletion);
    assert_eq!(
        world.notifications(),
        [
            "Emails: a new email has arrived from ana@x",
            "Chats: there is a new message in the conversation c7",
            "Calendar: Ana has added an event",
            "Calendar: Ana has deleted an event",
        ]
    );
}

#[test]
fn a_failed_call_is_no_news() {
    let mut world = World::new().app("Emails", Value::Null).play();
    world.assert_refuses("Emails__send_email_to_user_only", json!({"sender": "ana"}), "address");
    assert!(world.notifications().is_empty());
}

#[test]
fn a_cancellation_is_news_unless_the_agent_made_it() {
    let order = json!({"order_status": "shipped", "order_total": 5});
    let mut world = World::new()
        .app("Shopping", json!({"orders": {"o1": order, "o2": order}}))
        .app("Cabs", Value::Null)
        .event(10.0, "Shopping__cancel_order", &[("order_id", "o2")])
        .event(20.0, "Cabs__cancel_ride", &[])
        .play();
    let ride = json!({"start_location": "A", "end_location": "B", "service_type": "Van"});
    world.call("Shopping__cancel_order", json!({"order_id": "o1"}));
    world.call("Cabs__order_ride", ride.clone());
    world.call("Cabs__user_cancel_ride", json!({}));
    world.call("Cabs__order_ride", ride);
    world.wait(30.0);
    assert_eq!(
        world.notifications(),
        ["Shopping: the order o2 has been cancelled", "Cabs: the ride has been cancelled"]
    );
}

#[test]
fn minor_news_needs_the_high_setting() {
    let told = |flags: &[&str]| {
        let mut world = World::new().app("Shopping", Value::Null).play_with(flags);
        world.call("Shopping__add_product", json!({"name": "Tea"}));
        world.notifications()
    };
    assert!(told(&[]).is_empty());
    assert_eq!(told(&["--notifications", "high"]), ["Shopping: there is a new product: Tea"]);
}

#[test]
fn a_reminder_ends_a_wait_once_for_each_repeat_that_is_left() {
    let mut world =
        World::new().app("ReminderApp", Value::Null).app("SystemApp", Value::Null).play();
    let start = world.time;
    let reminder = json!({
        "title": "Stir", "description": "", "due_datetime": "2024-01-31 09:01:00",
        "repetition_unit": "minute",
    });
    world.call("ReminderApp__add_reminder", reminder);
    let all = world.call("ReminderApp__get_all_reminders", json!({}));
    world.call("ReminderApp__delete_reminder", json!({"reminder_id": all[2]["reminder_id"]}));

    for minutes in [1.0, 2.0] {
        world.call("SystemApp__wait_for_notification", json!({"timeout": 3600}));
        assert_eq!(world.time, start + 60.0 * minutes);
        assert_eq!(world.notifications(), [r#"ReminderApp: the reminder "Stir" is due"#]);
    }
    world.wait(3600.0);
    assert!(world.notifications().is_empty());
}
