//! Arguments and states that must be refused, or at least do no harm.

use serde_json::{Value, json};

use super::session::{World, file_tree};

#[test]
fn no_path_leaves_the_root() {
    let mut world = World::new().app("Files", file_tree(&["a/b.txt"])).play();
    for path in ["..", "/../scenario.json", "a/../../scenario.json", "~/../../.."] {
        world.assert_refuses("Files__cat", json!({"path": path}), "outside");
        world.assert_refuses("Files__mv", json!({"path1": "a", "path2": path}), "outside");
    }
    world.assert_refuses("Files__rm", json!({"path": "/", "recursive": true}), "root");
    world.assert_refuses("Files__mv", json!({"path1": "a", "path2": "a/c"}), "into itself");
}

#[test]
fn a_supplied_file_that_the_scenario_does_not_name_stays_hidden() {
    let mut world = World::new().app("Files", Value::Null).supply("diary.txt", b"private").play();
    world.assert_refuses("Files__cat", json!({"path": "diary.txt"}), "no file");
    assert_eq!(world.call("Files__open", json!({"path": "diary.txt", "mode": "a"}))["size"], 0);
}

#[test]
fn a_state_cannot_name_a_file_above_the_root() {
    let world = World::new().app("Files", file_tree(&["../scenario.json"]));
    let output = world.command().output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot be the name"));
}

#[test]
fn the_deepest_tree_can_be_saved_and_loaded() {
    let deepest = "d/".repeat(40);
    let mut world = World::new().app("Files", file_tree(&["e/"])).play();
    world.assert_refuses("Files__mkdir", json!({"path": "d/".repeat(100_000)}), "40 levels");
    world.call("Files__mkdir", json!({"path": deepest}));
    world.assert_refuses("Files__mv", json!({"path1": "d", "path2": "e"}), "40 levels");

    let mut reloaded = World::new().app("Files", world.state("Files")).play();
    assert_eq!(reloaded.call("Files__exists", json!({"path": deepest})), true);
}

#[test]
fn a_catastrophic_regex_comes_to_an_end() {
    let chat = json!({"messages": [{"content": "a".repeat(200)}]});
    let mut world = World::new().app("Chats", json!({"conversations": {"c": chat}})).play();
    assert_eq!(world.call("Chats__regex_search", json!({"query": "(a+)+b"})), json!([]));
    world.assert_refuses("Chats__regex_search", json!({"query": r"(a+)+\1b"}), "too costly");
    let huge = "((a{1000}){1000}){1000}";
    world.assert_refuses("Chats__regex_search", json!({"query": huge}), "not valid");
}

#[test]
fn huge_numbers_overflow_nothing() {
    let product = json!({"name": "Tea", "variants": {"tin": {"price": 1e308}}});
    let mut world = World::new()
        .app("Shopping", json!({"products": {"tea": product}}))
        .app("Cabs", Value::Null)
        .app("ReminderApp", Value::Null)
        .play();
    let page = json!({"offset": u64::MAX, "limit": u64::MAX});
    assert_eq!(world.call("Shopping__list_all_products", page.clone())["products"], json!({}));
    assert_eq!(world.call("Cabs__get_ride_history", page)["rides"], json!({}));

    let tins = json!({"item_id": "tin", "quantity": u32::MAX});
    world.call("Shopping__add_to_cart", tins.clone());
    world.assert_refuses("Shopping__add_to_cart", tins, "too large");
    world.assert_refuses("Shopping__checkout", json!({}), "too large");

    for unit in ["second", "month"] {
        let reminder = json!({
            "title": "", "description": "", "due_datetime": "9999-12-31 23:59:59",
            "repetition_unit": unit, "repetition_value": i64::MAX,
        });
        world.call("ReminderApp__add_reminder", reminder);
    }
    assert_eq!(
        world.call("ReminderApp__get_all_reminders", json!({})).as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_thread_that_runs_in_a_circle_is_refused() {
    let email = json!({"email_id": "e", "parent_id": "e", "sender": "me@x"});
    let state = json!({"user_email": "me@x", "folders": {"INBOX": {"emails": [email]}}});
    let mut world = World::new().app("Mail", state).play();
    world.assert_refuses("Mail__reply_to_email", json!({"email_id": "e"}), "circle");
}
