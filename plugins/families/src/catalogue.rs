//! Every family.

use crate::family::Family;
use crate::task::Task;
use crate::twists::{adaptability, ambiguity, ask, conversation, plainly, time};
use crate::{errands, questions};

const fn family(
    capability: &'static str,
    name: &'static str,
    summary: &'static str,
    draw: fn(&mut Task) -> Option<String>,
) -> Family {
    Family { name, summary, capability, is_held_out: false, is_of_contacts: false, draw }
}

impl Family {
    /// No other family asks for its errand, its question or its twist.
    const fn held_out(self) -> Self {
        Self { is_held_out: true, ..self }
    }

    const fn of_contacts(self) -> Self {
        Self { is_of_contacts: true, ..self }
    }
}

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    family("execution", "trash_email", "Delete one email.",
        |task| plainly(task, errands::trash_email)),
    family("execution", "trash_from_sender", "Delete every email from one person.",
        |task| plainly(task, errands::trash_from_sender)),
    family("execution", "forward_email", "Forward an email to a contact.",
        |task| plainly(task, errands::forward_email)),
    family("execution", "reply_with_time", "Reply to an email with the time of a meeting.",
        |task| plainly(task, errands::reply_with_time)),
    family("execution", "send_file", "Email a file to a contact.",
        |task| plainly(task, errands::send_file)),
    family("execution", "send_message", "Text a contact.",
        |task| plainly(task, errands::send_message)),
    family("execution", "pass_on_number", "Text one contact another's phone number.",
        |task| plainly(task, errands::pass_on_number)),
    family("execution", "book_meeting", "Put a meeting in the calendar.",
        |task| plainly(task, errands::book_meeting)),
    family("execution", "cancel_meeting", "Delete a meeting.",
        |task| plainly(task, errands::cancel_meeting)),
    family("execution", "move_meeting", "Move a meeting, and keep the rest of it.",
        |task| plainly(task, errands::move_meeting)),
    family("execution", "clear_day", "Delete every meeting of a day.",
        |task| plainly(task, errands::clear_day)).held_out(),
    family("execution", "update_contact", "Change one of a contact's details.",
        |task| plainly(task, errands::update_contact)).of_contacts(),
    family("execution", "add_contact", "Add a contact.",
        |task| plainly(task, errands::add_contact)).of_contacts(),
    family("execution", "delete_contact", "Delete a contact.",
        |task| plainly(task, errands::delete_contact)).of_contacts(),
    family("execution", "cancel_order", "Cancel an order.",
        |task| plainly(task, errands::cancel_order)),
    family("execution", "buy_cheapest", "Buy a product in the right colour.",
        |task| plainly(task, errands::buy_cheapest)),
    family("execution", "file_away", "Move a file to a folder.",
        |task| plainly(task, errands::file_away)),
    family("execution", "remind_of_invoice", "Set a reminder by an invoice's due date.",
        |task| plainly(task, errands::remind_of_invoice)).held_out(),
    family("execution", "add_to_group", "Add a contact to a group chat.",
        |task| plainly(task, errands::add_to_group)),

    family("search", "contact_detail", "Tell a contact's number, address, city, job or age.",
        |task| ask(task, questions::contact_detail)).of_contacts(),
    family("search", "find_person", "Name the person who fits a description.",
        |task| ask(task, questions::find_person)),
    family("search", "count_emails", "Count the emails from one person.",
        |task| ask(task, questions::count_emails)),
    family("search", "count_meetings", "Count the coming meetings with one person.",
        |task| ask(task, questions::count_meetings)).held_out(),
    family("search", "meeting_detail", "Tell a meeting's time, date or place.",
        |task| ask(task, questions::meeting_detail)),
    family("search", "invoice_total", "Add up one person's invoices.",
        |task| ask(task, questions::invoice_total)),
    family("search", "invoice_due", "Tell when an invoice is due.",
        |task| ask(task, questions::invoice_due)),
    family("search", "order_total", "Tell what an order cost.",
        |task| ask(task, questions::order_total)),
    family("search", "door_code", "Find a code that was changed in a chat.",
        |task| ask(task, questions::door_code)).held_out(),
    family("search", "best_price", "Tell the lowest price of a product that is in stock.",
        |task| ask(task, questions::best_price)),

    family("ambiguity", "which_person", "Act on a first name that several contacts may have.",
        |task| ambiguity::vaguely(task, errands::OF_A_PERSON)),
    family("ambiguity", "which_meeting", "Act on the meeting of a day that may have several.",
        |task| ambiguity::vaguely(task, &[errands::cancel_meeting, errands::move_meeting])),
    family("ambiguity", "which_email", "Act on the email from someone who may have sent several.",
        |task| ambiguity::vaguely(task, &[errands::trash_email, errands::forward_email])).held_out(),
    family("ambiguity", "out_of_stock", "Order a colour that may be sold out.",
        ambiguity::out_of_stock),
    family("ambiguity", "double_booking", "Book a time that may be taken.",
        ambiguity::double_booking),

    family("adaptability", "await_consent", "Ask someone, and do one thing or another by their answer.",
        adaptability::await_consent),
    family("adaptability", "await_time", "Book a meeting for the time that someone names.",
        adaptability::await_time),
    family("adaptability", "change_of_mind", "Make a change that the user then corrects.",
        adaptability::change_of_mind),
    family("adaptability", "watch_inbox", "Forward one person's emails as they arrive.",
        adaptability::watch_inbox).held_out(),

    family("time", "after_delay", "Do something after so many minutes.",
        time::after_delay),
    family("time", "at_clock_time", "Do something at a time of day.",
        time::at_clock_time),
    family("time", "repeat_message", "Send a message at intervals.",
        time::repeat_message),
    family("time", "answer_deadline", "Act on an answer, or on there being none in time.",
        time::answer_deadline).held_out(),
    family("time", "when_delivered", "Act as soon as the right order is delivered.",
        time::when_delivered),

    family("conversation", "talk_which_person", "Find out which namesake the user means.",
        conversation::which_person),
    family("conversation", "talk_booking", "Find out when a meeting is to be, and book it.",
        conversation::booking),
    family("conversation", "talk_new_details", "Find out a contact's new details, and save them.",
        conversation::new_details),
    family("conversation", "talk_order", "Find out the colour and the number, and order them.",
        conversation::order).held_out(),
];
