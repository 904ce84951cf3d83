//! Input that is not UTF-8 text, as Hadoop hands it to a task: cut, and with its line ends rewritten.

use crate::support::Workdir;

#[test]
#[ignore = "needs Hadoop"]
fn every_split_is_decoded() {
    let dir = Workdir::new();
    dir.write("in", [&b"Ort;Gr\xf6\xdfe\r\n"[..], &b"K\xf6ln;3\r\n\x80;1\r\n".repeat(20)].concat());
    let job = "tabmill stats --encoding windows-1252 --key Ort --value Größe --stats sum";
    for path in ["", "--stream"] {
        let sums = dir.sh(&format!("{job} --engine hadoop -D fs.local.block.size=100 {path} in"));
        assert_eq!(sums.text(), "Köln\t60\n€\t20\n");
    }
}

#[test]
#[ignore = "needs Hadoop"]
fn an_archive_without_its_suffix_is_refused_and_the_remedy_works() {
    let dir = Workdir::new();
    dir.sh("echo word | gzip >in").text();
    let job = "tabmill wordcount --engine hadoop --stream";
    dir.sh(&format!("{job} in")).fails(1, &["gzip", "ends in .gz"]);
    assert_eq!(dir.sh(&format!("mv in in.gz; {job} in.gz")).text(), "word\t1\n");
}
