//! The ready-made tasks under a hand-written `hadoop jar` command.

use crate::support::{Outcome, Run, Workdir, bin};

/// Runs a job on `input`, shipping each task that `flags` names.
fn streaming(dir: &Workdir, settings: &[&str], flags: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    dir.write("in", input);
    let commands = flags.iter().filter_map(|flag| flag.split(' ').next());
    let tasks = commands.filter(|name| !name.starts_with('-') && bin(name).is_file());
    let mut files: Vec<_> = tasks.map(|name| bin(name).display().to_string()).collect();
    files.dedup();
    let mut command = dir.streaming();
    command.args(settings.iter().flat_map(|setting| ["-D", setting]));
    command.args(["-files", &files.join(","), "-input", "in", "-output", "out"]).args(flags).run()
}

#[track_caller]
fn gives(mapper: &str, reducer: &str, input: &str, expected: &str) {
    let dir = Workdir::new();
    streaming(&dir, &[], &["-mapper", mapper, "-reducer", reducer], input).text();
    assert_eq!(String::from_utf8(dir.read("out/part-00000")).unwrap(), expected);
}

mod classic_jobs {
    use super::gives;

    const C_SHARP: &str =
        "using System;\r\nusing System.Linq;\r\nusing (var x = Open()) {}\r\nusing System;\r\n";

    #[test]
    #[ignore = "needs Hadoop"]
    fn words_between_commas() {
        let input = "one, two, two, three, three, three\n";
        gives(
            "wordcount-mapper --split-on ,",
            "count-reducer",
            input,
            "one\t1\nthree\t3\ntwo\t2\n",
        );
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn namespaces() {
        gives("namespace-mapper", "count-reducer", C_SHARP, "System\t2\nSystem.Linq\t1\n");
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn using_directives_by_pattern() {
        let mapper = r"regex-mapper '(using)\s[A-za-z0-9_\.]*\;'";
        gives(mapper, "count-reducer", C_SHARP, "using System.Linq;\t1\nusing System;\t2\n");
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn cat_into_wc() {
        gives("cat-mapper", "wc-reducer --lines --words", "a b\n\nc\td e\n", "3\t5\n");
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn third_field_of_a_quoted_csv() {
        let input = "1,\"Smith, J\",red\n2,Jones,\"dark, \"\"blue\"\"\"\n3,\"\",red\n";
        gives("field-mapper --key 3", "count-reducer", input, "dark, \"blue\"\t1\nred\t2\n");
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn bare_keys() {
        gives("cat-mapper", "count-reducer", "red\nblue\nred\n", "blue\t1\nred\t2\n");
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn sums_of_lists() {
        let reducer = "stats-reducer --list --stats sum --decimals 2";
        gives("cat-mapper", reducer, "horse\t1.5,2.25,3\n", "horse\t6.75\n");
    }
}

mod packed_blocks {
    use super::*;

    const BINARY: [&str; 2] = ["stream.map.output=rawbytes", "stream.reduce.input=rawbytes"];

    #[test]
    #[ignore = "needs Hadoop"]
    fn reach_reducers_of_groups_and_of_lines() {
        let cases = [
            ("stats-mapper --key 1 --value 2", "stats-reducer --stats max", "a\t3\nb\t2\n"),
            ("cat-mapper", "wc-reducer --lines --words", "3\t3\n"),
        ];
        for (mapper, reducer, expected) in cases {
            let dir = Workdir::new();
            let [mapper, reducer] = [mapper, reducer].map(|task| format!("{task} --packed"));
            let flags = ["-mapper", &mapper, "-reducer", &reducer];
            streaming(&dir, &BINARY, &flags, "a,1\nb,2\na,3\n").text();
            assert_eq!(String::from_utf8(dir.read("out/part-00000")).unwrap(), expected);
        }
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn need_both_tasks_and_their_framing() {
        let cases: [(&[&str], _, _, _); 3] = [
            (&[], "wordcount-mapper", "count-reducer --packed", "-D stream.map.output=rawbytes"),
            (&BINARY, "wordcount-mapper --packed", "cat", "--packed in both"),
            (&BINARY, "wordcount-mapper", "count-reducer --packed", "--packed to both"),
        ];
        for (settings, mapper, reducer, needle) in cases {
            let flags = ["-mapper", mapper, "-reducer", reducer];
            streaming(&Workdir::new(), settings, &flags, "a\n").fails(1, &[needle]);
        }
    }
}

mod wrong_places {
    use super::*;

    /// Checks that the job fails, and that a task said `needle`.
    #[track_caller]
    fn refused(flags: &[&str], needle: &str) {
        refused_on("a,x\t1\nb,y\t2\na,z\t3\n", flags, needle);
    }

    #[track_caller]
    fn refused_on(input: impl AsRef<[u8]>, flags: &[&str], needle: &str) {
        let dir = Workdir::new();
        let outcome = streaming(&dir, &[], flags, input);
        outcome.fails(1, &["subprocess failed with code 1"]);
        let mut said = outcome
            .stderr
            .lines()
            .filter(|line| line.split(": ").next().is_some_and(|name| bin(name).is_file()));
        assert!(said.any(|line| line.contains(needle)), "{}", outcome.stderr);
        assert!(!dir.path("out/_SUCCESS").exists());
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn as_a_combiner() {
        for task in ["count-reducer --top 1", "wc-reducer", "stats-reducer"] {
            refused(
                &["-mapper", "cat-mapper", "-combiner", task, "-reducer", task],
                "as a combiner",
            );
        }
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn as_one_of_several_reducers() {
        for task in ["count-reducer --top 1", "wc-reducer"] {
            refused(
                &["-mapper", "cat-mapper", "-reducer", task, "-numReduceTasks", "2"],
                "one of 2 reducers",
            );
        }
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn counting_bytes_behind_the_shuffle() {
        refused(
            &["-mapper", "cat-mapper", "-reducer", "wc-reducer --bytes"],
            "tabs that Hadoop adds",
        );
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn behind_a_format_that_adds_offsets() {
        let format = "org.apache.hadoop.mapred.lib.NLineInputFormat";
        refused(
            &["-mapper", "wordcount-mapper", "-inputformat", format],
            "-D stream.map.input.ignoreKey=true",
        );
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn a_key_that_the_shuffle_would_cut() {
        let flags = ["-mapper", "field-mapper --key 1,2", "-reducer", "count-reducer"];
        refused_on("a,x\nb,y\n", &flags, "-D stream.num.map.output.key.fields=2");
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn a_key_that_would_be_cut_after_a_combiner() {
        let flags = [
            "-mapper",
            "field-mapper --key 1,2",
            "-combiner",
            "count-reducer",
            "-reducer",
            "count-reducer",
        ];
        let outcome =
            streaming(&Workdir::new(), &["stream.num.map.output.key.fields=2"], &flags, "a,b\n");
        outcome.fails(1, &["-D stream.num.reduce.output.key.fields=2"]);
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn utf_16() {
        refused_on(b"\xff\xfea\0\n\0", &["-mapper", "wordcount-mapper"], "UTF-16");
    }
}
