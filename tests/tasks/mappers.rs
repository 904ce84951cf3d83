//! Each mapper's own options.

use crate::support::Workdir;
use crate::{prints, sorted_pairs};

#[test]
fn wordcount() {
    prints(&[
        ("wordcount-mapper | sort", "b a\tb\x0cB,\r\n\n  b", "B,\t1\na\t1\nb\t3\n"),
        ("wordcount-mapper", "a\x0bb\u{a0}c\n", "a\x0bb\u{a0}c\t1\n"),
        ("wordcount-mapper --no-combine", "b a b\n", "b\t1\na\t1\nb\t1\n"),
        ("wordcount-mapper --lowercase | sort", "Été ÉTÉ The ΟΔΟΣ", "the\t1\nété\t2\nοδος\t1\n"),
        ("wordcount-mapper --split-on , | sort", "one, two,two,,", "one\t1\ntwo\t2\n"),
        ("wordcount-mapper --split-on '-—' | sort", "a-b—a…b", "a\t1\na…b\t1\nb\t1\n"),
        (r"wordcount-mapper --split-on '\t\x01\\'", "tx\x01tx\\tx", "tx\t3\n"),
        ("wordcount-mapper --split-on X --lowercase", "AxXax", "ax\t2\n"),
        (
            "wordcount-mapper --unicode-words --lowercase --no-combine",
            "“Don't,” 3.14 a—b -- 中文",
            "don't\t1\n3.14\t1\na\t1\nb\t1\n中\t1\n文\t1\n",
        ),
    ]);
}

#[test]
fn wordcount_of_terms() {
    let dir = Workdir::new();
    dir.write("stop", "\u{feff}The\r\nof a\r\n");
    dir.write("one", "x y x");
    dir.write("t\two", "x\n");
    dir.write("latin", b"caf\xe9");
    dir.prints(&[
        ("wordcount-mapper --ngram 2 | sort", "a  b\ta b \r\nc\nd e", "a b\t2\nb a\t1\nd e\t1\n"),
        ("wordcount-mapper --ngram 3 --no-combine", "a b c d\ne f", "a b c\t1\nb c d\t1\n"),
        ("wordcount-mapper --ngram 2 one one | sort", "", "x y\t2\ny x\t2\n"),
        ("wordcount-mapper --stop-words stop", "The the of", "the\t1\n"),
        ("wordcount-mapper --stop-words stop --lowercase", "THE the End end", "end\t2\n"),
        ("wordcount-mapper --stop-words stop --ngram 2", "end of a day", "end day\t1\n"),
        ("wordcount-mapper --per-file one t* - | sort", "y", "x\tone\t2\nx\tt\\two\t1\ny\tone\t1\ny\tstdin\t1\n"),
        ("tabmill wordcount -q --per-file --top 1 --print-header ./one t*", "", "word\tfile\tcount\nx\tone\t2\n"),
        ("tabmill run -q -input one -mapper 'wordcount-mapper --per-file' --group-by 2 -reducer count-reducer", "", "x\tone\t2\ny\tone\t1\n"),
    ]);
    dir.refuses(
        2,
        &[
            ("wordcount-mapper --ngram 0", "", "from 1 to 255"),
            ("wordcount-mapper --stop-words none", "", "none: cannot open…-files"),
            ("wordcount-mapper --stop-words latin", "", "not UTF-8"),
        ],
    );
}

#[test]
fn regex() {
    prints(&[
        ("regex-mapper '[0-9]+' | sort", "1 22 1\nx\n1", "1\t3\n22\t1\n"),
        ("regex-mapper z", "a\n", ""),
        ("regex-mapper 'x*'", "axxb\n\n", "xx\t1\n"),
        ("regex-mapper --no-combine '.'", "bé", "b\t1\né\t1\n"),
        ("regex-mapper --ignore-case 'é.' | sort", "Éa éA", "Éa\t1\néA\t1\n"),
        ("regex-mapper --group 2 '(.)=(.)'", "a=1 b=1", "1\t2\n"),
        ("regex-mapper --group v '.=(?<v>.)'", "a=1", "1\t1\n"),
        ("regex-mapper --group 1 '(a)?b'", "b ab", "a\t1\n"),
        (r"regex-mapper 'a\s+b|c[^x]d'", "a\nb c\rd a b", "a b\t1\n"),
        ("regex-mapper '^.$' | sort", "a\r\nb\rab\na", "a\t2\nb\t1\n"),
    ]);
}

#[test]
fn namespace() {
    let cases = [
        ("using System.Linq;", "System.Linq"),
        ("\tusing   System ; // why", "System"),
        ("global using System;", "System"),
        ("global using static System.Math;", "System.Math"),
        ("using Json = Newtonsoft.Json;", "Newtonsoft.Json"),
        ("using L=global::System.List<int, B.C>;", "System.List"),
        ("namespace N { using Größe; }", "Größe"),
        ("/* using B; */ using A;", "A"),
        ("using/* why */A /* and how */;", "A"),
        ("\n\u{feff}using A;", "A"),
        ("using staticky;", "staticky"),
        ("using (var file = Open()) { Close(); }", ""),
        ("using var file = Open();", ""),
        ("using Stream file = other;", ""),
        ("await using var file = other;", ""),
        ("// using System;", ""),
        ("int a; /// using System;", ""),
        ("Print(\"; using System;\");", ""),
        ("reusing System;", ""),
    ];
    for (source, name) in cases {
        let expected = if name.is_empty() { String::new() } else { format!("{name}\t1\n") };
        prints(&[("namespace-mapper", source, &expected)]);
    }
    prints(&[
        ("namespace-mapper", "using A; using A;\r\nusing A;", "A\t3\n"),
        ("namespace-mapper --no-combine", "using B; using A; using B;", "B\t1\nA\t1\nB\t1\n"),
    ]);
}

#[test]
fn field() {
    let table = "b,x,1\na,y,2\nb,x,3\n";
    prints(&[
        ("field-mapper", table, "total\t3\n"),
        ("field-mapper --key 1 | sort", table, "a\t1\nb\t2\n"),
        ("field-mapper --key 2,1 | sort", table, "x\tb\t2\ny\ta\t1\n"),
        ("field-mapper --key 1 --no-combine", table, "b\t1\na\t1\nb\t1\n"),
        ("field-mapper --key 1 --value 3,2", table, "b\t1\tx\na\t2\ty\nb\t3\tx\n"),
        ("field-mapper --value 3", table, "total\t1\ntotal\t2\ntotal\t3\n"),
        ("field-mapper --select 3,1,3", table, "1\tb\t1\n2\ta\t2\n3\tb\t3\n"),
        ("field-mapper --key 1,2 | sort", "a,bc\nab,c\n,abc\n", "\tabc\t1\na\tbc\t1\nab\tc\t1\n"),
    ]);
}

#[test]
fn a_full_table_is_flushed_and_the_totals_stay() {
    let (dir, once) = (Workdir::new(), sorted_pairs(5000));
    let twice = once.repeat(2);
    let sources = twice.replace('w', "using w").replace("\t1", ";");
    let sum = "count-reducer";
    for (mapper, input, reducer) in [
        ("wordcount-mapper", &twice.replace("\t1", ""), sum),
        ("regex-mapper 'w[0-9]+'", &twice, sum),
        ("namespace-mapper", &sources, sum),
        ("field-mapper --format tsv --key 1", &twice, sum),
        ("stats-mapper --format tsv --key 1 --value 2 --stats sum", &twice, "stats-reducer"),
    ] {
        let flushed = dir.pipe(&format!("{mapper} --memory 16K"), input).text();
        assert!(flushed.lines().count() > 5000, "{mapper} never flushed");
        dir.prints(&[(&format!("sort | {reducer}"), flushed, once.replace("\t1", "\t2"))]);
    }
}
