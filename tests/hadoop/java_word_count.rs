//! Our word count of the King James Bible against that of Hadoop's own example, byte for byte.

use crate::support::{Run, Workdir, bin, hadoop_jar};

fn equals_java() {
    let dir = Workdir::new();
    // From Debian's bible-kjv.
    let bible = dir.command("bible").args(["-l0", "gen1:1-rev22:21"]).run().bytes();
    dir.hadoop().args(["fs", "-put", "-", "bible"]).feed(&bible).text();
    let part = |path: &str| dir.hadoop().args(["fs", "-cat", path]).run().bytes();

    let examples = hadoop_jar("mapreduce", "hadoop-mapreduce-examples");
    dir.hadoop().arg("jar").arg(examples).args(["wordcount", "bible", "java"]).run().text();
    let expected = part("java/part-r-00000");
    assert!(expected.len() > 250_000);

    let files = format!("{},{}", bin("wordcount-mapper").display(), bin("count-reducer").display());
    for (output, combiner) in [("plain", &[][..]), ("combined", &["-combiner", "count-reducer"])] {
        let mut job = dir.streaming();
        job.args([
            "-D",
            "fs.local.block.size=2000000",
            "-files",
            &files,
            "-input",
            "bible",
            "-output",
            output,
        ]);
        job.args(["-mapper", "wordcount-mapper", "-reducer", "count-reducer"])
            .args(combiner)
            .run()
            .text();
        assert!(part(&format!("{output}/part-00000")) == expected, "{output}");
    }
    let local = dir.command("tabmill").args(["wordcount", "-"]).feed(bible).bytes();
    assert!(local == expected, "the local engine");
}

#[test]
#[ignore = "needs Hadoop"]
fn in_local_mode() {
    equals_java();
}

#[test]
#[ignore = "needs Hadoop"]
fn on_yarn() {
    crate::assert_cluster_is_up();
    equals_java();
}
