use soundstage_formats::text::figure;

use crate::plot::axis::Axis;
use crate::plot::canvas::{CHARACTER, Canvas, INK, WIDTH, colour, escape, shorten};
use crate::plot::{Bar, Plot, finite};

const TOP: f64 = 44.0;
const RIGHT: f64 = WIDTH - 84.0;
const ROW: f64 = 30.0;
const LONGEST_LABEL: usize = 48;

impl Plot<'_> {
    /// Bars that lie on their sides, so that long labels can be read. `x_label` names the figure.
    pub fn bars(&self, bars: &[Bar]) -> String {
        let bars: Vec<_> = bars.iter().filter(|bar| bar.value.is_finite()).collect();
        let longest = bars.iter().map(|bar| bar.label.chars().count()).max().unwrap_or(0);
        let left = 28.0 + longest.min(LONGEST_LABEL) as f64 * CHARACTER;
        let bottom = TOP + ROW * bars.len() as f64;
        let ends = bars.iter().filter_map(|bar| finite(bar.interval)).flat_map(<[f64; 2]>::from);
        let x =
            Axis::over(bars.iter().map(|bar| bar.value).chain(ends).chain([0.0]), (left, RIGHT));

        let mut canvas = Canvas::new(self.title, bottom + 52.0);
        for (at, label) in x.ticks() {
            canvas.grid_line((at, TOP), (at, bottom));
            canvas.text((at, bottom + 18.0), r#"text-anchor="middle""#, &label);
        }
        let x_label = shorten(self.x_label, 56);
        canvas.text(((left + RIGHT) / 2.0, bottom + 40.0), r#"text-anchor="middle""#, &x_label);
        for (at, bar) in bars.iter().enumerate() {
            let middle = TOP + ROW * (at as f64 + 0.5);
            let (zero, end) = (x.place(0.0), x.place(bar.value));
            canvas.add(format!(
                r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="18" fill="{}" fill-opacity="0.55"><title>{}</title></rect>"#,
                zero.min(end),
                middle - 9.0,
                (end - zero).abs(),
                colour(0),
                escape(&bar.label),
            ));
            if let Some((low, high)) = finite(bar.interval) {
                let (low, high) = (x.place(low), x.place(high));
                canvas.add(format!(
                    r#"<path d="M{low:.1} {middle:.1}m0 -5v10m0 -5H{high:.1}m0 -5v10" fill="none" stroke="{INK}" stroke-width="2"/>"#
                ));
            }
            let label = shorten(&bar.label, LONGEST_LABEL);
            canvas.text((left - 10.0, middle + 4.0), r#"text-anchor="end""#, &label);
            canvas.text((RIGHT + 14.0, middle + 4.0), r#"font-weight="bold""#, &figure(bar.value));
        }
        canvas.finish()
    }
}
