//! A report's pictures, as files.

use crate::plot::Picture;
use crate::store::Outputs;

/// A pack may report any number of figures. Later ones are not plotted.
pub const MOST_PLOTS: usize = 100;
const LONGEST_STEM: usize = 80;

/// Adds each as a file in `folder`, and returns their paths.
pub fn add_plots(outputs: &mut Outputs, folder: &str, pictures: &[Picture]) -> Vec<String> {
    let mut files = Vec::<String>::new();
    for Picture { name, svg, .. } in pictures {
        let stem = stem(name);
        let mut file = format!("{folder}/{stem}.svg");
        // No stem has a `+`, and some file systems ignore case.
        if files.iter().any(|taken| taken.eq_ignore_ascii_case(&file)) {
            file = format!("{folder}/{stem}+{}.svg", files.len());
        }
        outputs.add(&file, svg.as_bytes());
        files.push(file);
    }
    files
}

/// As much of a figure's name as is safe in that of a file.
fn stem(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
    let stem: String = name.trim_start_matches('.').chars().take(LONGEST_STEM).map(safe).collect();
    if stem.is_empty() { "_".into() } else { stem }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_picture_gets_a_file_of_its_own_inside_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["Env.stock", "env.stock", "pass rate", "pass_rate", "../up", ""];
        let pictures = names.map(|name| Picture {
            name: name.into(),
            svg: name.into(),
            narrow: String::new(),
        });
        let mut outputs = Outputs::default();
        let files = add_plots(&mut outputs, "plots", &pictures);
        outputs.write(folder.path()).unwrap();
        let stems = ["Env.stock", "env.stock+1", "pass_rate", "pass_rate+3", "_up", "_"];
        assert_eq!(files, stems.map(|stem| format!("plots/{stem}.svg")));
        for (file, name) in files.iter().zip(names) {
            assert_eq!(std::fs::read_to_string(folder.path().join(file)).unwrap(), name);
        }
    }
}
