//! What the compiler cannot check: that handles, tools and their declarations agree.

use soundstage_api::wire::ToolInfo;
use soundstage_api::{App, AppClass, Caller, apps};

fn parameters(tool: &ToolInfo) -> Vec<&str> {
    tool.parameters["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

fn assert_handle_matches<Handle: AppClass, A: App>() {
    assert_eq!(Handle::CLASS, A::CLASS);
    let mut tools = A::tools();
    // The handle of an interface names these.
    tools.retain(|tool| tool.callers != [Caller::App]);
    assert_eq!(Handle::SIGNATURES.len(), tools.len(), "the number of tools");

    for tool in &tools {
        let name = &tool.name;
        let signature = Handle::SIGNATURES.iter().find(|signature| signature.tool == name);
        let signature = signature.unwrap_or_else(|| panic!("the handle lacks {name}"));
        assert_eq!([signature.positional, signature.optional].concat(), parameters(tool), "{name}");
        let required = tool.parameters["required"].as_array().unwrap();
        assert!(required.len() <= signature.positional.len(), "{name} needs more arguments");
    }
}

fn assert_fully_declared<A: App>() {
    for tool in A::tools() {
        let is_judged = tool.write && tool.callers.contains(&Caller::Agent);
        for parameter in parameters(&tool) {
            let place = format!("{}({parameter})", tool.name);
            let description = &tool.parameters["properties"][parameter]["description"];
            assert!(description.is_string(), "{place} has no description");
            assert_eq!(tool.compare.contains_key(parameter), is_judged, "#[compare] on {place}");
        }
    }
}

macro_rules! test_apps {
    ($($test:ident: $module:ident::$app:ident,)*) => {$(
        #[test]
        fn $test() {
            assert_handle_matches::<apps::$app, crate::$module::$app>();
            assert_fully_declared::<crate::$module::$app>();
        }
    )*};
}

test_apps! {
    apartments: apartments::Apartments,
    cabs: cabs::Cabs,
    calendar: calendar::Calendar,
    city: city::City,
    contacts: contacts::Contacts,
    conversation: conversation::UserConversation,
    email: email::EmailClient,
    files: files::Files,
    messaging: messaging::Messaging,
    messaging_v1: messaging::MessagingV1,
    reminders: reminders::Reminders,
    shopping: shopping::Shopping,
    system: system::System,
    user_interface: user_interface::UserInterface,
    virtual_files: files::VirtualFiles,
}
