//! What a person sees, on a pseudo-terminal that util-linux's `script` provides.

use crate::support::{Run, Workdir};
use crate::workdir;

/// The lines on a terminal of 80 columns after `command`.
fn screen(dir: &Workdir, command: &str) -> Vec<String> {
    let mut script = dir.command("script");
    script.args(["-qec", &format!("stty cols 80 rows 24; {command}"), "/dev/null"]);
    let shown = script.env("NO_COLOR", "1").env("SHELL", "/bin/sh").run().text();
    shown.lines().map(String::from).collect()
}

#[track_caller]
fn assert_fits(lines: &[String]) {
    let too_wide: Vec<_> = lines.iter().filter(|line| line.chars().count() > 80).collect();
    assert!(lines.len() > 1 && too_wide.is_empty(), "{too_wide:#?}");
}

#[test]
fn a_table_fits_and_is_followed_by_one_line() {
    let long = "x".repeat(200);
    let dir = workdir(format!("k,v\na,1\na,1\na,2\n{long},5\n"));
    let job = "tabmill stats --key k --value v --stats mean in";
    let lines = screen(&dir, job);
    assert_fits(&lines);
    let [_heading, mean, cut, note, summary] = &lines[..] else { panic!("{lines:#?}") };
    assert!(mean.ends_with(" 1.3333…") && cut.ends_with("x…  5"), "{lines:#?}");
    assert!(note.contains("| cat") && summary.ends_with(" B read"), "{lines:#?}");

    let piped = dir.sh(job).text();
    assert!(piped.starts_with("a\t1.33333333333") && piped.contains(&long), "{piped}");
}

#[test]
fn help_fits() {
    let dir = Workdir::new();
    for command in ["tabmill", "tabmill run", "tabmill stats", "tabmill new", "stats-mapper"] {
        assert_fits(&screen(&dir, &format!("{command} --help")));
    }
}
