//! An agent's limit on steps.

pub const DEFAULT_STEPS: u64 = 80;
/// For an agent with no model, and for any agent between two calls of its model.
pub const DEFAULT_MOVES: u64 = 1000;

/// How far one agent has got towards its limit on steps.
#[derive(Default)]
pub struct Pace {
    thoughts: u64,
    moves_since: u64,
}

impl Pace {
    pub fn steps(&self) -> u64 {
        if self.thoughts > 0 { self.thoughts } else { self.moves_since }
    }

    /// Counts a move, if there is room for it.
    pub fn admit(&mut self, is_thought: bool, limit: Option<u64>) -> bool {
        let has_room = match (is_thought, self.thoughts) {
            (true, thoughts) => thoughts < limit.unwrap_or(DEFAULT_STEPS),
            (false, 0) => self.moves_since < limit.unwrap_or(DEFAULT_MOVES),
            (false, _) => self.moves_since < DEFAULT_MOVES,
        };
        if has_room {
            self.thoughts += u64::from(is_thought);
            self.moves_since = if is_thought { 0 } else { self.moves_since + 1 };
        }
        has_room
    }
}
