use soundstage_formats::text::{figure, shortened};

use crate::plot::axis::Axis;
use crate::plot::canvas::{Canvas, INK, colour, escape, wrap};
use crate::plot::{Bar, Plot, finite};

const TOP: f64 = 40.0;
const LEFT: f64 = 24.0;
const LINE: f64 = 17.0;
const ROW: f64 = 32.0;

impl Plot<'_> {
    /// Bars that lie on their sides, each under its whole label. `x_label` names the figure.
    pub fn bars(&self, bars: &[Bar]) -> String {
        let (width, right) = (self.width(), self.width() - 84.0);
        let bars = bars.iter().filter(|bar| bar.value.is_finite());
        let bars = Vec::from_iter(bars.map(|bar| (bar, wrap(&bar.label, width - LEFT - 8.0))));
        let bottom = bars.iter().fold(TOP, |y, (_, lines)| y + LINE * lines.len() as f64 + ROW);
        let ends = bars.iter().filter_map(|it| finite(it.0.interval)).flat_map(<[f64; 2]>::from);
        let x =
            Axis::over(bars.iter().map(|it| it.0.value).chain(ends).chain([0.0]), (LEFT, right));

        let mut canvas = Canvas::new(self.title, width, bottom + 52.0);
        for (at, label) in x.ticks() {
            canvas.grid_line((at, TOP), (at, bottom));
            canvas.text((at, bottom + 18.0), r#"text-anchor="middle""#, &label);
        }
        canvas.text(
            (width / 2.0, bottom + 40.0),
            r#"text-anchor="middle""#,
            &shortened(self.x_label, 47),
        );
        let mut y = TOP;
        for (bar, lines) in bars {
            for line in lines {
                y += LINE;
                canvas.text((LEFT + 2.0, y), "", &line);
            }
            let (middle, zero, end) = (y + ROW / 2.0, x.place(0.0), x.place(bar.value));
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
            canvas.text((right + 14.0, middle + 4.0), r#"font-weight="bold""#, &figure(bar.value));
            y += ROW;
        }
        canvas.finish()
    }
}
