//! Lines and bars, as SVG.
//!
//! ```
//! use soundstage_runs::plot::{Plot, Point, Series};
//!
//! let points = vec![Point::new(0.0, 0.9), Point::new(1.0, 0.7)];
//! let plot = Plot { title: "Accuracy", x_label: "temperature", y_label: "", is_narrow: false };
//! assert!(plot.lines(&[Series { name: "small".into(), points }]).starts_with("<svg"));
//! ```
//!
//! A picture has no background, script, style sheet or id, and its colours are legible on white and
//! on black, so it can be saved as a file or put straight into a page. Figures that are not finite
//! are left out.

mod axis;
mod bars;
mod canvas;
mod lines;

pub(crate) use canvas::escape;

/// The words around a picture. Any may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plot<'a> {
    pub title: &'a str,
    pub x_label: &'a str,
    pub y_label: &'a str,
    /// For a phone, on which a wide picture's text would be too small to read.
    pub is_narrow: bool,
}

impl Plot<'_> {
    fn width(&self) -> f64 {
        if self.is_narrow { 360.0 } else { 720.0 }
    }
}

/// A finished plot.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Picture {
    /// The figure that it shows.
    pub name: String,
    pub svg: String,
    /// The same, for a phone.
    pub narrow: String,
}

impl Picture {
    pub fn of(plot: Plot, draw: impl Fn(Plot) -> String) -> Self {
        Self {
            name: plot.title.into(),
            svg: draw(plot),
            narrow: draw(Plot { is_narrow: true, ..plot }),
        }
    }
}

/// One line.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// For the legend.
    pub name: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

fn finite(interval: Option<(f64, f64)>) -> Option<(f64, f64)> {
    interval.filter(|(low, high)| low.is_finite() && high.is_finite())
}
