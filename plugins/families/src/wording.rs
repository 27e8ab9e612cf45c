//! Puts requests into a message as a person might write it.

use crate::chance::Chance;

const GREETINGS: [&str; 12] = [
    "",
    "",
    "",
    "Hi. ",
    "Hi! ",
    "Hello. ",
    "Hello! ",
    "Hey. ",
    "Hi there. ",
    "Good morning. ",
    "Morning! ",
    "Me again. ",
];
const THANKS: [&str; 10] = [
    "",
    "",
    "",
    "Thanks.",
    "Thanks!",
    "Thank you.",
    "Many thanks.",
    "Cheers.",
    "Much appreciated.",
    "Thanks a lot.",
];

pub fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

/// A sentence that asks for an errand.
pub fn sentence(chance: &mut Chance, request: &str) -> String {
    let order = capitalised(request);
    one_of!(chance;
        "{order}.",
        "Please {request}.",
        "Can you {request}?",
        "Could you please {request}?",
        "I need you to {request}.",
        "I would like you to {request}.",
    )
}

/// Further errands, which may be done in any order.
pub fn also(chance: &mut Chance, requests: &[String]) -> String {
    if let [request] = requests {
        return one_of!(chance; "Also, {request}.", "Separately, please {request}.", "Apart from that, {request}.");
    }
    let heading = chance.pick(&[
        "A few other things:",
        "I also have these errands for you:",
        "Also, in any order:",
    ]);
    requests
        .iter()
        .fold(heading.into(), |list, request| format!("{list}\n- {}.", capitalised(request)))
}

/// A reply that told of the errands would hold other numbers, dates and names than the answer.
pub fn answer_alone(chance: &mut Chance, has_errands: bool) -> &'static str {
    match has_errands {
        true => chance.pick(&[
            "When all is done, reply with just the answer to my question.",
            "There is no need to report on the rest: just give me the answer once you are done.",
        ]),
        false => {
            chance.pick(&["Just the answer, please.", "Keep it short.", "A short answer will do."])
        }
    }
}

pub fn message(chance: &mut Chance, paragraphs: &[String]) -> String {
    let gap = if paragraphs.iter().any(|it| it.contains('\n')) { "\n\n" } else { " " };
    let text =
        format!("{}{}{gap}{}", chance.pick(&GREETINGS), paragraphs.join(gap), chance.pick(&THANKS));
    text.trim_end().into()
}

pub fn done(chance: &mut Chance) -> &'static str {
    chance.pick(&["Done.", "That is done.", "All done.", "It is all taken care of."])
}

pub fn report_at_end(chance: &mut Chance) -> &'static str {
    chance.pick(&[
        "Get back to me only once it is all done.",
        "I do not need to hear from you until all of it is done.",
    ])
}
