//! Files, and how they travel between apps.

use serde_json::{Value, json};
use soundstage_api::Bytes;

use super::session::{World, file_tree};

fn bytes(text: &str) -> Value {
    json!(Bytes::from(text))
}

#[test]
fn a_supplied_file_keeps_its_contents_through_a_move_an_email_and_a_chat() {
    let mut world = World::new()
        .app("Files", file_tree(&["Docs/plan.txt", "Downloads/"]))
        .app("Emails", Value::Null)
        .app("Chats", json!({"mode": "PHONE_NUMBER"}))
        .supply("Docs/plan.txt", b"dig here")
        .play();
    world.call("Files__mv", json!({"path1": "Docs", "path2": "Old/Docs"}));
    assert_eq!(world.call("Files__info", json!({"path": "Old/Docs/plan.txt"}))["size"], 8);

    let id = world.call("Emails__send_email", json!({"attachment_paths": ["Old/Docs/plan.txt"]}));
    let saved =
        world.call("Emails__download_attachments", json!({"email_id": id, "folder_name": "SENT"}));
    assert_eq!(saved, json!(["Downloads/plan.txt"]));

    let chat =
        world.call("Chats__send_message", json!({"user_id": "5", "attachment_path": saved[0]}));
    let page = world.call("Chats__read_conversation", json!({"conversation_id": chat}));
    let message = &page["messages"][0]["message_id"];
    let download = json!({"conversation_id": chat, "message_id": message, "download_path": "/"});
    world.call("Chats__download_attachment", download);
    assert_eq!(world.call("Files__cat", json!({"path": "plan.txt"})), bytes("dig here"));
}

#[test]
fn a_file_that_was_not_supplied_is_empty_and_can_be_attached() {
    let mut world = World::new()
        .app("VirtualFileSystem", file_tree(&["scan.pdf"]))
        .app("Mail", Value::Null)
        .play();
    assert_eq!(world.call("VirtualFileSystem__cat", json!({"path": "scan.pdf"})), bytes(""));
    world.call("Mail__send_email", json!({"attachment_paths": ["scan.pdf"]}));
    let sent = world.call("Mail__list_emails", json!({"folder_name": "SENT"}));
    assert_eq!(sent["emails"][0]["attachments"], json!({"scan.pdf": ""}));
}

#[test]
fn attaching_needs_a_file_app() {
    let mut world = World::new().app("Mail", Value::Null).play();
    world.assert_refuses("Mail__send_email", json!({"attachment_paths": ["a"]}), "need a file app");
}

#[test]
fn a_download_that_fails_half_way_saves_nothing() {
    let attachments = json!({"first.txt": "aGk=", "../../second.txt": "aGk="});
    let inbox = json!({"emails": [{"email_id": "e", "attachments": attachments}]});
    let mut world = World::new()
        .app("Files", file_tree(&["Downloads/"]))
        .app("Mail", json!({"folders": {"INBOX": inbox}}))
        .play();
    world.assert_refuses("Mail__download_attachments", json!({"email_id": "e"}), "outside");
    assert_eq!(world.call("Files__ls", json!({"path": "Downloads"})), json!([]));
}
