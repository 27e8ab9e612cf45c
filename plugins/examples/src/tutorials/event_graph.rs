//! Events form a graph: branches run side by side, joins wait for all of them, and the agent's
//! answers cut the graph into turns.

use soundstage_api::apps::{Messaging, Shopping, System, UserInterface};
use soundstage_api::prelude::*;

/// Tutorial: branches, joins and turns.
#[scenario(tags("tutorial"))]
pub fn tutorial_event_graph(stage: &mut Stage) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    let chats = stage.add_as::<Messaging>("Chats")?;
    let shop = stage.add::<Shopping>()?;
    stage.add::<System>()?;

    let tent = stage.run(shop.add_product("Tent"))?;
    let tent = stage.run(shop.add_item_to_product(tent, 120))?;
    let mut friends = Vec::new();
    for name in ["Ines", "Teo"] {
        let id = stage.run(chats.add_user(name))?;
        friends.push((stage.run(chats.open_conversation(&id))?, id));
    }

    let task = stage.schedule(
        user.send_message_to_agent("Once Ines and Teo have both written that they are coming, buy the tent and say \"Ordered\"."),
    );

    // Two branches below the task.
    let mut answers = Vec::new();
    for ((conversation, friend), delay) in friends.into_iter().zip([20, 45]) {
        let message = chats.create_and_add_message(conversation, friend, "I'm coming!");
        answers.push(stage.schedule(message.depends_on(&task, delay)));
    }

    // A join: it is due a second after the later of the two.
    let cart = stage.schedule(shop.add_to_cart(tent).oracle().depends_on(&answers, 1));
    let order = stage.schedule(shop.checkout().oracle().depends_on(&cart, 1));
    let done = stage.schedule(user.send_message_to_user("Ordered").oracle().depends_on(&order, 1));

    // What depends on an answer is the next turn. It begins when the agent has answered, and only if
    // the first turn has not failed. `order.result()` is the id of the agent's own order.
    let change = stage.schedule(
        user.send_message_to_agent("The trip is off. Cancel that order.").depends_on(&done, 30),
    );
    stage.schedule(shop.cancel_order(order.result()).oracle().depends_on(&change, 1));
    Ok(())
}
