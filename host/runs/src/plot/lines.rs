use soundstage_formats::text::shortened;

use crate::plot::axis::Axis;
use crate::plot::canvas::{CHARACTER, Canvas, colour, wrap};
use crate::plot::{Plot, Point, Series, finite};

const LEFT: f64 = 84.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = 320.0;
const LEGEND_TOP: f64 = BOTTOM + 68.0;
const LEGEND_ROW: f64 = 20.0;
const MOST_NAMED: usize = 24;
/// A longer line has no dots.
const MOST_DOTS: usize = 40;
/// A longer line is thinned, since more points than pixels show nothing more.
const MOST_DRAWN: usize = 2000;
/// They tell lines apart once the colours repeat.
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];

impl Plot<'_> {
    /// A line for each series, in the order of `x`, with a band where its points have intervals.
    pub fn lines(&self, series: &[Series]) -> String {
        let lines: Vec<_> = series.iter().map(|series| drawable(&series.points)).collect();
        let (width, right) = (self.width(), self.width() - 32.0);
        let points = || lines.iter().flatten();
        let x = Axis::over(points().map(|point| point.x), (LEFT, right));
        let heights = points().flat_map(|point| [point.y, band(point).0, band(point).1]);
        let y = Axis::over(heights, (BOTTOM, TOP));

        let legend = legend(series, width);
        let below = |(_, (_, y), lines): &Entry| y + LEGEND_ROW * lines.len() as f64;
        let mut canvas =
            Canvas::new(self.title, width, legend.last().map_or(LEGEND_TOP, below) - 8.0);
        for (at, label) in y.ticks() {
            canvas.grid_line((LEFT, at), (right, at));
            canvas.text((LEFT - 8.0, at + 4.0), r#"text-anchor="end""#, &label);
        }
        for (at, label) in x.ticks() {
            canvas.grid_line((at, BOTTOM), (at, BOTTOM + 5.0));
            canvas.text((at, BOTTOM + 20.0), r#"text-anchor="middle""#, &label);
        }
        let (middle, turned) = (r#"text-anchor="middle""#, r#"transform="rotate(-90)""#);
        canvas.text(
            ((LEFT + right) / 2.0, BOTTOM + 42.0),
            middle,
            &shortened(self.x_label, (width / 9.0) as usize - 1),
        );
        let y_label = shortened(self.y_label, 39);
        canvas.text((-(TOP + BOTTOM) / 2.0, 20.0), &format!("{middle} {turned}"), &y_label);

        for (at, points) in lines.iter().enumerate() {
            draw(&mut canvas, at, points, &x, &y);
        }
        for (at, (x, y), lines) in legend {
            if at < MOST_NAMED {
                canvas.add(format!(r#"<path d="M{x:.1} {:.1}h20" {}/>"#, y - 4.0, stroke(at)));
            }
            for (row, line) in lines.iter().enumerate() {
                canvas.text((x + 26.0, y + LEGEND_ROW * row as f64), "", line);
            }
        }
        canvas.finish()
    }
}

fn draw(canvas: &mut Canvas, series: usize, points: &[Point], x: &Axis, y: &Axis) {
    let colour = colour(series);
    let pair = |point: &Point, height| format!("{:.1},{:.1} ", x.place(point.x), y.place(height));
    if points.iter().any(|point| point.interval.is_some()) {
        let upper = points.iter().map(|point| pair(point, band(point).1));
        let lower = points.iter().rev().map(|point| pair(point, band(point).0));
        let outline: String = upper.chain(lower).collect();
        canvas.add(format!(r#"<polygon points="{outline}" fill="{colour}" fill-opacity="0.14"/>"#));
    }
    let line: String = points.iter().map(|point| pair(point, point.y)).collect();
    canvas.add(format!(r#"<polyline points="{line}" fill="none" {}/>"#, stroke(series)));
    for point in points.iter().filter(|_| points.len() <= MOST_DOTS) {
        let (cx, cy) = (x.place(point.x), y.place(point.y));
        canvas.add(format!(r#"<circle cx="{cx:.1}" cy="{cy:.1}" r="3.5" fill="{colour}"/>"#));
        if let Some((low, high)) = point.interval {
            let (low, high) = (y.place(low), y.place(high));
            canvas.add(format!(r#"<path d="M{cx:.1} {low:.1}V{high:.1}" stroke="{colour}"/>"#));
        }
    }
}

fn stroke(series: usize) -> String {
    let (colour, dashes) = (colour(series), DASHES[series / 8 % DASHES.len()]);
    format!(
        r#"stroke="{colour}" stroke-width="2" stroke-linejoin="round" stroke-dasharray="{dashes}""#
    )
}

fn band(point: &Point) -> (f64, f64) {
    point.interval.unwrap_or((point.y, point.y))
}

/// Thinning keeps the lowest and the highest point of each stretch, so no spike is lost.
fn drawable(points: &[Point]) -> Vec<Point> {
    let mut points: Vec<_> = (points.iter())
        .filter(|point| point.x.is_finite() && point.y.is_finite())
        .map(|point| Point { interval: finite(point.interval), ..*point })
        .collect();
    if points.len() > MOST_DRAWN {
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let by_height = |a: &&Point, b: &&Point| a.y.total_cmp(&b.y);
        let stretches = points.chunks(points.len().div_ceil(MOST_DRAWN / 2));
        let extremes =
            stretches.flat_map(|its| [its.iter().min_by(by_height), its.iter().max_by(by_height)]);
        points = extremes.chain([points.first(), points.last()]).flatten().copied().collect();
    }
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points
}

/// A line's number, and the place and the lines of its name.
type Entry = (usize, (f64, f64), Vec<String>);

/// The entries flow into rows.
fn legend(series: &[Series], width: f64) -> Vec<Entry> {
    const MARGIN: f64 = 24.0;
    let mut names = Vec::from_iter(series.iter().take(MOST_NAMED).map(|it| it.name.clone()));
    if series.len() > MOST_NAMED {
        names.push(format!("and {} more", series.len() - MOST_NAMED));
    }
    let (mut x, mut y, mut rows) = (MARGIN, LEGEND_TOP, 0);
    let place = |(at, name): (usize, String)| {
        let needed = 44.0 + name.chars().count() as f64 * CHARACTER;
        if x > MARGIN && x + needed > width {
            (x, y) = (MARGIN, y + LEGEND_ROW * rows as f64);
        }
        let lines = wrap(&name, width - MARGIN - 34.0);
        (x, rows) = (x + needed, lines.len());
        (at, (x - needed, y), lines)
    };
    names.into_iter().enumerate().filter(|(_, name)| !name.is_empty()).map(place).collect()
}
