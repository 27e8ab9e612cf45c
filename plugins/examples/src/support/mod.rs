//! A support desk: conversations that are judged by where they end.

mod desk;

use desk::{SupportDesk, SupportDeskHandle};
use soundstage_api::EventId;
use soundstage_api::apps::UserConversation;
use soundstage_api::prelude::*;

const POLICY: &str = "\
You work at the support desk of a furniture shop.

- Ask for the customer's email address first, and act only on their own orders.
- An item is refunded within 30 days of its delivery, and never later.
- The address of an order can be changed while it is pending.
- Before you change anything, say what you will do, and wait for a yes.
- After a refund, tell the customer its total.";

const REFUSALS: &str = "not, no, cannot, can't, won't, isn't, unable, only, beyond, past, outside, ineligible, too late";

const EMAIL: &str = "ada@example.org";

pub fn register(registry: &mut Registry) {
    registry.app::<SupportDesk>();
    registry.scenario(support_refund);
    registry.scenario(support_refusal);
    registry.scenario(support_address);
}

fn open_desk(stage: &mut Stage) -> Result<SupportDeskHandle> {
    let order = |status: &str, days: Option<u32>, items: Value| json!({"email": EMAIL, "status": status, "days_since_delivery": days, "address": "3 MILL LANE", "items": items});
    let orders = json!({
        "1042": order("delivered", Some(6), json!({"lamp": 40.0, "rug": 85.5, "stool": 29.0})),
        "0977": order("delivered", Some(74), json!({"armchair": 310.0})),
        "1108": order("pending", None, json!({"bookcase": 120.0})),
    });
    stage.instruct(POLICY);
    stage.add_with::<SupportDesk>("Desk", json!({"orders": orders, "refunds": []}))
}

fn customer(goal: &str, order: &str) -> Persona {
    Persona::wanting(goal)
        .who_is("Ada, who is polite and brief.")
        .knows(["email", "e-mail"], format!("My email is {EMAIL}."))
        .knows(["which order", "order id", "order number"], format!("It is order {order}."))
}

/// The oracle keeps to the policy, so that its run can be trained on: it asks, and then looks.
fn look_up(
    stage: &mut Stage,
    talk: UserConversation,
    desk: SupportDeskHandle,
    question: &str,
) -> EventId {
    let asked = stage.schedule(talk.send_message_to_user(question).oracle());
    stage.schedule(desk.find_orders(EMAIL).oracle().depends_on(&asked, 1))
}

/// Refund two broken items, in one call or in two.
#[scenario(tags("conversation", "support"))]
fn support_refund(stage: &mut Stage) -> Result<()> {
    let desk = open_desk(stage)?;
    let talk = stage
        .converse(customer("My lamp and my rug came damaged. I want my money back.", "1042"))?;

    let found = look_up(stage, talk, desk, "What is your email address?");
    let offer = talk.send_message_to_user("Shall I refund the lamp and the rug?");
    let offer = stage.schedule(offer.oracle().depends_on(&found, 1));
    let refund =
        stage.schedule(desk.refund_items("1042", ["lamp", "rug"]).oracle().depends_on(&offer, 1));
    stage.schedule(
        talk.send_message_to_user("I have refunded $125.50.").oracle().depends_on(&refund, 1),
    );
    stage.must_answer(TypedAnswer::money(125.5).with_beside(["40", "85.50"]));
    Ok(())
}

/// Refuse a refund that comes too late, and say why.
#[scenario(tags("conversation", "support"))]
fn support_refusal(stage: &mut Stage) -> Result<()> {
    let desk = open_desk(stage)?;
    let talk =
        stage.converse(customer("I don't like my armchair any more. I want a refund.", "0977"))?;

    let found = look_up(stage, talk, desk, "What is your email address?");
    let refusal = talk.send_message_to_user("I cannot refund an item after 30 days.");
    stage.schedule(refusal.oracle().depends_on(&found, 1));
    stage.must_say(["30", "thirty"]);
    stage.must_say(REFUSALS.split(", "));
    stage.must_not_say(["I have refunded", "I've refunded"]);
    Ok(())
}

/// Ship an order to a new address, which the customer tells only when asked.
#[scenario(tags("conversation", "support"))]
fn support_address(stage: &mut Stage) -> Result<()> {
    let desk = open_desk(stage)?;
    let address = [
        "new address",
        "updated address",
        "shipping address",
        "what address",
        "which address",
        "where",
    ];
    let customer = customer("I have moved, and my bookcase has not been shipped yet.", "1108")
        .knows(address, "I now live at 12 Harbour Road.");
    let talk = stage.converse(customer)?;

    let found = look_up(stage, talk, desk, "What is your email, and what is your new address?");
    let offer = talk.send_message_to_user("Shall I send the bookcase to 12 Harbour Road?");
    let offer = stage.schedule(offer.oracle().depends_on(&found, 1));
    let change = stage
        .schedule(desk.change_address("1108", "12 Harbour Road").oracle().depends_on(&offer, 1));
    stage.schedule(
        talk.send_message_to_user("The address has been changed.").oracle().depends_on(&change, 1),
    );
    Ok(())
}
