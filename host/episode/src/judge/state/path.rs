//! A place in an app's state.

use std::fmt;

pub struct Path<'a> {
    above: Option<&'a Path<'a>>,
    step: Step<'a>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

impl<'a> Path<'a> {
    pub fn root(app: &'a str) -> Self {
        Self { above: None, step: Step::Field(app) }
    }

    pub fn field(&'a self, name: &'a str) -> Self {
        Self { above: Some(self), step: Step::Field(name) }
    }

    pub fn item(&'a self, place: usize) -> Self {
        Self { above: Some(self), step: Step::Item(place) }
    }

    /// The names of its fields, from the last.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let steps = std::iter::successors(Some(self), |path| path.above);
        steps.filter_map(|path| if let Step::Field(name) = path.step { Some(name) } else { None })
    }

    /// `*` stands for any key or position. A pattern may also leave positions out.
    pub fn ends_with(&self, pattern: &str) -> bool {
        let (rest, last) = pattern.rsplit_once('.').unwrap_or(("", pattern));
        let above = |pattern| self.above.is_some_and(|above| above.ends_with(pattern));
        match self.step {
            Step::Field(name) if last != name && last != "*" => false,
            Step::Item(_) if last != "*" => above(pattern),
            _ => rest.is_empty() || above(rest),
        }
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.above.iter().try_for_each(|above| above.fmt(f))?;
        match self.step {
            Step::Field(name) if self.above.is_none() => f.write_str(name),
            Step::Field(name) => write!(f, ".{name}"),
            Step::Item(place) => write!(f, "[{place}]"),
        }
    }
}
