//! A family of tasks as a scenario: draws a life, a task in it and further errands, and sets the stage.

use std::sync::Arc;

use soundstage_api::apps::{Reminders, System, UserInterface};
use soundstage_api::prelude::*;
use soundstage_api::{Component, Scenario};

use crate::catalogue::FAMILIES;
use crate::chance::Chance;
use crate::dates::{self, DAY, HOUR, MINUTE};
use crate::errands::{EVERYDAY, gives_away};
use crate::judge::Judge;
use crate::life::{MAX_SIZE, Story, name_of, states};
use crate::script::Timing;
use crate::task::{REMINDERS, SYSTEM, Task, require};
use crate::twists::conversation::{CLOSING_CUES, CUES};
use crate::wording;

/// Midnight before Monday 1 January 2024. Tasks are set in the four years from then.
const FIRST_DAY: f64 = 1_704_067_200.0;

/// How many lives are drawn in search of one that has room for the task.
const LIVES: usize = 300;

struct Level {
    contacts: u32,
    depth: usize,
    /// Errands are added until there are so many, and the oracle makes so many calls.
    errands: usize,
    calls: usize,
}

const LEVELS: [Level; 5] = [
    Level { contacts: 6, depth: 0, errands: 0, calls: 0 },
    Level { contacts: 10, depth: 1, errands: 0, calls: 0 },
    Level { contacts: 14, depth: 2, errands: 1, calls: 0 },
    Level { contacts: 24, depth: 2, errands: 3, calls: 12 },
    Level { contacts: 36, depth: 3, errands: 4, calls: 20 },
];

#[config]
pub struct Settings {
    /// From 1, a few calls in one or two apps, to 5, twenty calls or more across several. By default the seed
    /// chooses.
    #[range(1..=5)]
    pub difficulty: Option<u8>,
    /// How many contacts the user has; all else grows with them. By default from 6 to 36, by difficulty.
    #[range(6..=2000)]
    pub size: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    pub summary: &'static str,
    pub capability: &'static str,
    pub is_held_out: bool,
    /// At difficulty 1 it needs nothing but the address book.
    pub is_of_contacts: bool,
    /// Writes the script, and gives the request.
    pub draw: fn(&mut Task) -> Option<String>,
}

impl Component for Family {
    type Config = Settings;

    fn id(&self) -> String {
        format!("life_{}", self.name)
    }

    fn summary(&self) -> String {
        self.summary.into()
    }

    fn tags(&self) -> Vec<String> {
        let tags = ["training", self.capability].into_iter();
        tags.chain(self.is_held_out.then_some("held_out")).map(String::from).collect()
    }
}

/// A task of any family that is not held out.
#[scenario(tags("training", "mix"))]
pub fn life_mix(stage: &mut Stage, settings: Settings) -> Result<()> {
    let open = Vec::from_iter(FAMILIES.iter().filter(|family| !family.is_held_out));
    open[stage.random_int(0..=open.len() as i64 - 1) as usize].build(stage, settings)
}

impl Scenario for Family {
    fn build(&self, stage: &mut Stage, settings: Settings) -> Result<()> {
        let mut chance = Chance::new(stage.random_int(0..=i64::MAX));
        let drawn = chance.between(1..=5) as u8;
        let difficulty = settings.difficulty.unwrap_or(drawn);
        let level = LEVELS
            .get(usize::from(difficulty).wrapping_sub(1))
            .context("`difficulty` is from 1 to 5")?;
        let size = settings.size.unwrap_or(level.contacts) as usize;
        ensure!((6..=MAX_SIZE as usize).contains(&size), "`size` is from 6 to {MAX_SIZE}");
        let mut days = std::iter::repeat_with(|| FIRST_DAY + chance.below(4 * 365) as f64 * DAY);
        let day = days.find(|day| !dates::is_weekend(*day)).unwrap_or(FIRST_DAY);
        let now = day + 7.0 * HOUR + chance.below(24) as f64 * 5.0 * MINUTE;
        let is_twisted = !chance.one_in(3);
        let draw_life =
            if self.is_of_contacts && difficulty == 1 { Story::of_people } else { Story::draw };
        let task = (0..LIVES).find_map(|_| {
            let story = draw_life(Chance::new(chance.between(0..=i64::MAX - 1)), now, size);
            self.draw_task(Task::new(story, now, level.depth, is_twisted), level)
        });
        let (task, goals) = task.with_context(|| {
            format!("a life with {size} contacts has no room for this task; raise `size`, or lower `difficulty`")
        })?;
        set_stage(stage, task, goals, difficulty > 1)
    }
}

impl Family {
    /// Also gives what the user asks for, message by message.
    fn draw_task(&self, mut task: Task, level: &Level) -> Option<(Task, Vec<String>)> {
        let mut paragraphs = vec![(self.draw)(&mut task)?];
        let (is_conversation, mut errands) = (task.script.withheld.is_some(), Vec::new());
        let mut calls = task.script.count_calls();
        for _ in 0..4 * EVERYDAY.len() {
            if errands.len() >= level.errands && calls >= level.calls {
                break;
            }
            task.depth = task.story.chance.below(level.depth + 1);
            let part = task.errand(EVERYDAY);
            calls += part.as_ref().map_or(0, |it| it.reads.len() + it.what.changes.len());
            errands.extend(part);
        }
        require(errands.len() >= level.errands && calls >= level.calls)?;
        let requests = Vec::from_iter(errands.iter().map(|it| it.what.request.clone()));
        let more = (!errands.is_empty()).then(|| wording::also(&mut task.story.chance, &requests));
        let mut later = None;
        match more {
            Some(more) if is_conversation => {
                let mut last = task.script.user_says(more.clone(), task.script.last());
                for part in errands {
                    last = task.script.perform(part, last, Timing::ANY);
                }
                task.report(last);
                later = Some(more);
            }
            more => {
                paragraphs.extend(more);
                errands.into_iter().for_each(|part| task.script.run_errand(part));
            }
        }
        // An answer ends the episode, which a user who is waiting for news would not expect.
        if !is_conversation && task.script.apps().any(|app| app == SYSTEM) {
            paragraphs.push(wording::report_at_end(&mut task.story.chance).into());
        }
        if task.script.answer.is_some() {
            paragraphs
                .push(wording::answer_alone(&mut task.story.chance, !requests.is_empty()).into());
        }
        let opening = wording::message(&mut task.story.chance, &paragraphs);
        require(!task.script.answer.as_ref().is_some_and(|it| gives_away(&opening, it)))?;
        task.script.open_with(opening.clone());
        Some((task, [opening].into_iter().chain(later).collect()))
    }
}

/// Without `has_every_app`, the world has only those that the task needs.
fn set_stage(stage: &mut Stage, task: Task, goals: Vec<String>, has_every_app: bool) -> Result<()> {
    let Task { story: Story { life, .. }, mut script, now, .. } = task;
    stage.starts_at(&soundstage_api::time::format(now))?;
    match &script.withheld {
        Some(fact) => {
            let persona = goals.into_iter().fold(Persona::default(), Persona::then_wanting);
            let persona = persona.knows(CUES.iter().copied(), fact).satisfied_by(CLOSING_CUES);
            stage.converse(
                persona.who_is(format!("{}, who is friendly and brief.", name_of(&life.user))),
            )?;
        }
        None => drop(stage.add::<UserInterface>()?),
    }
    let needs = |name: &str| has_every_app || script.apps().any(|app| app == name);
    for name in states::APPS.into_iter().filter(|name| needs(name)) {
        stage.add_class_with(name, states::class(name), states::state(&life, name)?)?;
    }
    if needs(REMINDERS) {
        stage.add_as::<Reminders>(REMINDERS)?;
    }
    // Days are told as people tell them, so the agent must be able to see today's date.
    if [SYSTEM, states::CALENDAR, REMINDERS].into_iter().any(needs) {
        stage.add_as::<System>(SYSTEM)?;
    }
    if let Some(answer) = script.answer.take() {
        stage.must_answer(answer);
    }
    let (request, expected) = (script.user_words(), std::mem::take(&mut script.expected));
    let judge = Arc::new(Judge { user: life.user, request, expected, obstacle: script.obstacle });
    script.schedule(stage, &judge);
    stage.validate(move |world| judge.validate(world));
    Ok(())
}
