//! One agent's rows of the replay, and what they come to in order.

use std::collections::BTreeMap;

use serde::Serialize;
use soundstage_api::wire::Object;

/// By table.
#[derive(Clone, Debug, Serialize)]
pub struct AgentHistory {
    pub calls: Vec<Object>,
    pub acts: Vec<Object>,
    pub thoughts: Vec<Object>,
    pub state: Vec<Object>,
}

/// All that an agent did in one step, or about one question.
#[derive(Debug, Default, Serialize)]
pub struct Turn<'a> {
    pub step: u64,
    pub question: Option<&'a str>,
    /// The first release recorded neither the order within a step, nor any question.
    pub is_unordered: bool,
    /// Each row with the name of its table.
    pub rows: Vec<(&'static str, &'a Object)>,
}

impl AgentHistory {
    pub fn turns(&self) -> Vec<Turn<'_>> {
        let number = |row: &Object, column: &str| row.get(column).and_then(|it| it.as_u64());
        let tables = [("thoughts", &self.thoughts), ("calls", &self.calls), ("acts", &self.acts)];
        let mut turns = BTreeMap::<_, Turn>::new();
        for (table, row) in
            tables.into_iter().flat_map(|(name, rows)| rows.iter().map(move |it| (name, it)))
        {
            let (step, round) = (number(row, "step").unwrap_or(0), number(row, "round"));
            let turn = turns.entry((step, round)).or_default();
            (turn.step, turn.is_unordered) = (step, round.is_none());
            turn.question = turn.question.or(row.get("question").and_then(|it| it.as_str()));
            turn.rows.push((table, row));
        }
        for turn in turns.values_mut() {
            turn.rows.sort_by_key(|(_, row)| number(row, "sequence"));
            // A model's last reply is often the agent's very answer.
            let said = Vec::from_iter(turn.rows.iter().filter_map(|(_, row)| row.get("said")));
            turn.rows.retain(|(_, row)| {
                let reply = row.get("reply").filter(|reply| !reply.is_null());
                reply.is_none_or(|reply| reply != "" && !said.contains(&reply))
            });
        }
        // Fields are read when the step has ended, and before any question.
        for row in &self.state {
            let step = number(row, "step").unwrap_or(0);
            let mut its = turns.range((step, None)..=(step, Some(u64::MAX)));
            let key =
                its.find(|(_, turn)| turn.question.is_none()).map_or((step, None), |it| *it.0);
            turns.entry(key).or_insert(Turn { step, ..Turn::default() }).rows.push(("state", row));
        }
        turns.into_values().filter(|turn| !turn.rows.is_empty()).collect()
    }
}
