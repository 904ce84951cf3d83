//! `--format log`.

use crate::{prints, refuses};

const SELECT: &str = "field-mapper --format log --select";

/// A line with this request, and with `rest` after it.
fn line(request: &str, rest: &str) -> String {
    format!("::1 - - [01/Dec/2024:23:59:60 +0530] \"{request}\" {rest}\n")
}

#[test]
fn every_column_by_name_and_by_number() {
    let log = "10.0.0.1 - ann [10/Oct/2000:13:55:36 -0700] \"GET /a.gif?b=c?d HTTP/1.0\" 200 2326 \"http://e/\" \"F (g, h)\"\r\n\n\
               2001:db8::1 id - [01/Jan/2024:00:00:00 +0530] \"HEAD / HTTP/2.0\" 304 -";
    let rows = "10.0.0.1\tann\t2000-10-10 13:55:36-07:00\tGET\t/a.gif?b=c?d\t/a.gif\t200\t2326\thttp://e/\tF (g, h)\n\
                2001:db8::1\t\\N\t2024-01-01 00:00:00+05:30\tHEAD\t/\t/\t304\t\\N\t\\N\t\\N\n";
    let job = "cat >in; tabmill stats -q --format log --value bytes --stats sum,missing";
    prints(&[
        (&format!("{SELECT} ip,user,time,method,url,path,status,bytes,referer,Agent"), log, rows),
        (&format!("{SELECT} 1,2,3,4,5,6,7,8,9,10"), log, rows),
        (&format!("{job} -D fs.local.block.size=7 in"), log, "total\t2326\t1\n"),
    ]);
}

#[test]
fn odd_requests() {
    let requests = [
        ("-", "\\N\t\\N"),
        ("", "\\N\t\\N"),
        (r"\x16\x03\x01 \x00 /\\", "\\N\t\\N"),
        ("t3 12.1.2", "\\N\t\\N"),
        ("GET /old", "GET\t/old"),
        ("GET /a b HTTP/1.1", "GET\t/a b"),
        ("CONNECT a:443 HTTP/1.1", "CONNECT\ta:443"),
        (r#"GET /\" 200 1 \\ HTTP/1.1"#, "GET\t/\" 200 1 \\\\"),
        (r"GET /\x22\x5C\x00 HTTP/1.1", "GET\t/\"\\\\\\\\x00"),
        (r#"GET /a" b HTTP/1.0"#, "GET\t/a\" b"),
    ];
    let log = requests.map(|(request, _)| line(request, "400 0")).concat();
    let rows = requests.map(|(_, row)| format!("{row}\t400\n")).concat();
    prints(&[(&format!("{SELECT} method,url,status"), &log, &rows)]);
}

#[test]
fn odd_users_and_trailing_fields() {
    let ends = [r#""-" "a \"b\" c" "10.0.0.2" 0.3"#, r#""" "d\\""#, "1234", r#""10.0.0.2""#];
    let log = ends.map(|end| line("-", &format!("200 5 {end}"))).concat();
    let users =
        ["Ann [Lee]", "\"\""].map(|user| line("-", "401 5").replace("- [", &format!("{user} [")));
    prints(&[
        (&format!("{SELECT} referer,agent"), &log, "\\N\ta \"b\" c\n\td\\\\\n\\N\t\\N\n\\N\t\\N\n"),
        (&format!("{SELECT} user,status"), &users.concat(), "Ann [Lee]\t401\n\t401\n"),
    ]);
}

#[test]
fn other_lines_are_bad_records() {
    let (good, all) = (line("-", "200 5"), format!("{SELECT} ip,time,agent"));
    let cause = "line 1: this line is not in the common or combined log format…--pattern";
    refuses(
        1,
        &[
            (&all, &format!("example.com:80 {good}"), cause),
            (&all, &good.replace("Dec", "Dez"), cause),
            (&all, &good.replace(" +0530", ""), cause),
            (&all, &line("-", "200"), cause),
            (&all, &line("-", "200 5 \"-\" \"cut sho"), cause),
            ("field-mapper --key status", &good, "add --format log"),
        ],
    );
    refuses(
        2,
        &[
            (&format!("{SELECT} size"), "", "no column \"size\"; a log has: ip, user"),
            (&format!("{SELECT} 1 --header"), "", "columns of its own"),
        ],
    );
}
