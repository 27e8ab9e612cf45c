use soundstage_api::model::{Conversation, Message};
use soundstage_api::prelude::*;

use crate::lighthouse::Lighthouse;
use crate::radio::Radio;

/// Keeps the watch by rule.
#[agent]
pub async fn frozen_keeper(seat: &mut Seat) -> Result<()> {
    let tower = Lighthouse::handle();
    ensure!(seat.take_notifications()[0].text.contains("lamp"), "this is another task");
    seat.call(tower.light()).await?;
    seat.wait(2).await?;
    seat.idle().await?;
    for id in seat.call(tower.ships()).await?.keys() {
        seat.call(tower.signal(id, ["W", "U"])).await?;
    }
    seat.call(Radio::handle().answer("Done")).await
}

/// Makes the calls that a model asks for, until it asks for none.
#[agent(tags("model"))]
pub async fn frozen_thinker(seat: &mut Seat) -> Result<()> {
    let mut conversation = Conversation::new("You keep a lighthouse.", []);
    conversation.tools = seat.tools().to_vec();
    loop {
        let news = seat.take_notifications().into_iter().map(|news| Message::User(news.text));
        conversation.messages.extend(news);
        let reply = seat.think(&conversation).await?;
        if reply.calls.is_empty() {
            return seat.count_malformed().await;
        }
        conversation.messages.push(Message::Assistant(reply.clone()));
        for call in reply.calls {
            let args = call.arguments.parse::<Value>()?.as_object().cloned().unwrap_or_default();
            let result = seat.call_by_name(&call.name, args).await;
            let is_error = result.is_err();
            let text = result.map_or_else(|error| error.to_string(), |value| value.to_string());
            conversation.messages.push(Message::ToolResult { id: call.id, text, is_error });
        }
    }
}
