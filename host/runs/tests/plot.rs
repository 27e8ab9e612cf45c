use soundstage_runs::plot::{Bar, Plot, Point, Series};

fn line(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let points = points.into_iter().map(|(x, y)| Point::new(x, y)).collect();
    Plot::default().lines(&[Series { name: String::new(), points }])
}

#[test]
fn text_stays_text() {
    let text = "<script>\"&\u{1b}";
    let plot = Plot { title: text, x_label: text, y_label: text, is_narrow: false };
    let lines = plot.lines(&[Series { name: text.into(), points: vec![Point::new(1.0, 1.0)] }]);
    let bars = plot.bars(&[Bar { label: text.into(), value: 1.0, interval: Some((0.5, 2.0)) }]);
    for svg in [lines, bars] {
        assert_eq!(svg.matches("&lt;script&gt;&quot;&amp; ").count(), 5);
        assert!(!svg.contains("<script") && !svg.contains('\u{1b}'));
    }
}

#[test]
fn labels_that_differ_only_at_their_ends_are_told_apart() {
    let label = |end| format!("{}, total={end}", "setting=long enough ".repeat(30));
    for is_narrow in [false, true] {
        let plot = Plot { is_narrow, ..Plot::default() };
        let bars =
            ["first", "second"].map(|end| Bar { label: label(end), value: 1.0, interval: None });
        let series = ["first", "second"].map(|end| Series { name: label(end), points: Vec::new() });
        for svg in [plot.bars(&bars), plot.lines(&series)] {
            assert!(svg.contains("=first</text>") && svg.contains("=second</text>"), "{svg}");
        }
    }
}

#[test]
fn ticks_are_round_and_points_lie_between_them() {
    let svg = line([(0.0, 0.1), (10.0, 0.7)]);
    assert!([">0.1<", ">0.7<", ">0<", ">10<"].iter().all(|tick| svg.contains(tick)), "{svg}");
    assert!(svg.contains(r#"points="84.0,320.0 688.0,48.0 ""#), "{svg}");
}

#[test]
fn any_figures_give_a_small_finite_picture() {
    let figures = [0.0, -1.0, 1e-320, 1e-7, 1.0 + 1e-12, 1e15, f64::MAX, f64::MIN, f64::NAN];
    for (a, b) in figures.into_iter().flat_map(|a| figures.map(|b| (a, b))) {
        let bar = Bar { label: "a".into(), value: a, interval: Some((a, b)) };
        for svg in [line([(a, b), (b, a)]), line([(a, b)]), Plot::default().bars(&[bar])] {
            assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.len() < 9000, "{svg}");
        }
    }
}

#[test]
fn a_long_line_is_thinned_and_keeps_its_spike() {
    let svg = line((0..100_000).map(|at| (f64::from(at), f64::from(at == 54_321))));
    assert!(svg.len() < 40_000 && svg.contains(",48.0 "));
}
