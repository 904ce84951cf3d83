//! Random tables, and random queries over them. A seed gives the same query in both dialects.

#![allow(dead_code, reason = "each test binary uses its own part")]

use fastrand::Rng;
use serde_json::Value;

use self::Kind::{Date, Decimal, Text, Time, Truth, Whole};
use crate::support::Workdir;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Whole,
    Decimal,
    Text,
    Date,
    Time,
    Truth,
}

/// The columns of every table, and their types in DuckDB.
const COLUMNS: [(&str, Kind, &str); 7] = [
    ("id", Whole, "BIGINT"),
    ("n", Whole, "BIGINT"),
    ("price", Decimal, "DECIMAL(12, 2)"),
    ("label", Text, "VARCHAR"),
    ("born", Date, "DATE"),
    ("seen", Time, "TIMESTAMP"),
    ("flag", Truth, "BOOLEAN"),
];

/// Each table's path and number of rows.
const TABLES: [(&str, usize); 3] = [("parts", 160), ("b.csv", 40), ("c.jsonl", 20)];

#[rustfmt::skip]
const TEXTS: [&str; 16] = [
    "007", "7", "7.0", "NA", "a", "A", "ab", " ab ", "a\tb", "a,\"b\"", "a\\b", "a%b", "a\u{1}", "Éa", "東京",
    "a text of more than 32 bytes, which ends in b",
];

/// In these, a capital after `$` stands for an expression of the kind that starts with it, but `$S`
/// for a time and `$B` for a truth. After `#` it stands for a constant.
#[rustfmt::skip]
fn expressions(kind: Kind) -> &'static [&'static str] {
    match kind {
        Whole => &[
            "($W + $W)", "($W - $W * #W)", "(- $W)", "($W % #W)", "abs($W)", "length($T)", "CAST($N AS BIGINT)",
            "year($D)", "month($S)", "day($D)", "hour($S)", "minute($S)", "dayofweek($D)", "($D - $D)",
            "date_diff('month', $D, $D)", "date_diff('hour', $S, $S)", "date_diff('day', $S, $D)",
        ],
        Decimal => &["($N + $N)", "($N - $W)", "($N * #W)", "round($N, 1)", "floor($N)", "ceil($N)", "abs($N)"],
        Text => &[
            "lower($T)", "upper($T)", "trim($T)", "trim($T, 'a0')", "($T || $T)", "($T || $W + #W)", "substr($T, #W)",
            "substr($T, 2, #W)", "replace($T, 'a', $T)", "split_part($T, 'a', #W)", "regexp_extract($T, '(\\w)b', 1)",
            "regexp_replace($T, '[a0]', '<\\0>', 'g')", "strftime($S, '%Y/%j %H')", "CAST($W AS VARCHAR)",
        ],
        Date => &["($D + #W)", "CAST($S AS DATE)"],
        Time => &[
            "date_trunc('month', $S)", "date_trunc('week', $S)", "date_trunc('hour', $S)", "CAST($D AS TIMESTAMP)",
            "($S + INTERVAL (#W) MONTH)", "($D - INTERVAL '1 day 1 month 90 minutes')",
        ],
        Truth => &[
            "($B AND $B)", "($B OR $B AND $B)", "(NOT coalesce($B))", "($W < $W)", "($N >= $W)",
            "($N <> #N)", "($T <= $T)",
            "($T = #T)", "($D > $S)", "($S BETWEEN #S AND $S)", "($W NOT BETWEEN #W AND 9)", "($W IN (#W, #W, $W))",
            "($T NOT IN (#T, #T))", "($N IN (#N, NULL))", "($T IS NULL)", "($W IS NOT NULL)", "($T LIKE 'a%')",
            "($T NOT LIKE '_b')", "($T ILIKE '%A%B')", "contains($T, $T)", "starts_with($T, 'a')",
            "regexp_matches($T, '^\\d+$')",
        ],
    }
}

/// The same for every kind, which `X` stands for.
const CHOICES: [&str; 6] = [
    "coalesce($X, $X)",
    "nullif($X, #X)",
    "least($X, $X)",
    "greatest($X, $X, #X)",
    "CASE WHEN $B THEN $X WHEN $B THEN #X END",
    "CASE $W WHEN #W THEN $X ELSE $X END",
];

/// A constant, as a file spells it.
fn value(kind: Kind, rng: &mut Rng) -> String {
    let date = |rng: &mut Rng| {
        let day = ["01-31", "02-28", "03-01", "03-31", "12-31"][rng.usize(..5)];
        format!("{}-{day}", rng.u32(2023..2025))
    };
    match kind {
        Whole => rng.i32(-3..12).to_string(),
        Decimal => format!("{:.2}", f64::from(rng.i32(-20..60)) / 4.0),
        Text => TEXTS[rng.usize(..TEXTS.len())].into(),
        Date => date(rng),
        Time => format!(
            "{} {:02}:{}",
            date(rng),
            rng.u32(..2) * 23,
            ["00:00", "59:59.5"][rng.usize(..2)]
        ),
        Truth => rng.bool().to_string(),
    }
}

fn literal(kind: Kind, value: &str) -> String {
    match kind {
        Text => format!("'{value}'"),
        Date => format!("DATE '{value}'"),
        Time => format!("TIMESTAMP '{value}'"),
        _ => format!("({value})"),
    }
}

/// Writes the tables, and returns the statements that give DuckDB the same rows.
pub fn write_tables(seed: u64, dir: &Workdir) -> String {
    let (mut rng, mut statements) = (Rng::with_seed(seed), String::new());
    for (path, count) in TABLES {
        // The first row settles the types: it has no NULL, and a code as its text.
        let mut cell = |row, kind| match row {
            0 if kind == Text => Some(TEXTS[0].to_owned()),
            _ => (row == 0 || rng.u8(..8) > 0).then(|| value(kind, &mut rng)),
        };
        let rows: Vec<_> =
            (0..count).map(|row| COLUMNS.map(|(_, kind, _)| cell(row, kind))).collect();
        let spelt = |rows: &[[Option<String>; 7]],
                     spell: &dyn Fn(&str, Kind, Option<&str>) -> String| {
            let line = |row: &[Option<String>; 7]| {
                let cells = COLUMNS.iter().zip(row);
                Vec::from_iter(cells.map(|(&(name, kind, _), it)| spell(name, kind, it.as_deref())))
                    .join(",")
            };
            rows.iter().map(line).collect::<Vec<_>>()
        };
        let csv = |rows| {
            let lines = spelt(rows, &|_, kind, cell| match cell {
                Some(text) if kind == Text => format!("\"{}\"", text.replace('"', "\"\"")),
                _ => cell.unwrap_or_default().into(),
            });
            format!("{}\n{}\n", COLUMNS.map(|(name, ..)| name).join(","), lines.join("\n"))
        };
        if path.ends_with(".jsonl") {
            let lines = spelt(&rows, &|name, kind, cell| match (kind, cell) {
                (Whole | Decimal | Truth, Some(bare)) => format!("\"{name}\":{bare}"),
                _ => format!("\"{name}\":{}", Value::from(cell)),
            });
            dir.write(path, format!("{{{}}}\n", lines.join("}\n{")));
        } else if path.ends_with(".csv") {
            dir.write(path, csv(&rows));
        } else {
            for (number, rows) in rows.chunks(100).enumerate() {
                dir.write(format!("{path}/{number}.csv"), csv(rows));
            }
        }
        let values =
            spelt(&rows, &|_, kind, cell| cell.map_or("NULL".into(), |it| literal(kind, it)));
        let columns = COLUMNS.map(|(name, _, ty)| format!("{name} {ty}")).join(", ");
        statements += &format!("CREATE TABLE \"{path}\" ({columns});\n");
        statements += &format!("INSERT INTO \"{path}\" VALUES ({});\n", values.join("), ("));
    }
    statements
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Tabmill,
    /// Spells out how tabmill breaks ties and divides by zero.
    DuckDb,
}

pub struct Query {
    pub sql: String,
    pub is_ordered: bool,
    kinds: Vec<Kind>,
}

/// Its columns are `c0`, `c1` and so on.
pub fn query(seed: u64, dialect: Dialect) -> Query {
    Generator { rng: Rng::with_seed(seed), dialect, scope: Vec::new() }.select(0)
}

type Column = (String, Kind);

struct Generator {
    rng: Rng,
    dialect: Dialect,
    /// What the expressions at hand are made of.
    scope: Vec<Column>,
}

impl Generator {
    fn one_in(&mut self, cases: u8) -> bool {
        self.rng.u8(..cases) == 0
    }

    fn any<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn spelt(&self, ours: String, theirs: String) -> String {
        if self.dialect == Dialect::Tabmill { ours } else { theirs }
    }

    fn constant(&mut self, kind: Kind) -> String {
        literal(kind, &value(kind, &mut self.rng))
    }

    fn expression(&mut self, kind: Kind, depth: u8) -> String {
        if depth == 0 || self.one_in(3) {
            let columns: Vec<_> = self.scope.iter().filter(|it| it.1 == kind).cloned().collect();
            return if columns.is_empty() { self.constant(kind) } else { self.any(&columns).0 };
        }
        let forms = if self.one_in(4) { &CHOICES } else { expressions(kind) };
        let (mut form, mut sql) = (self.any(forms).chars().peekable(), String::new());
        while let Some(c) = form.next() {
            let letter = form.next_if(|next| "$#".contains(c) && next.is_ascii_uppercase());
            let kinds = "WNTDSBX".chars().zip([Whole, Decimal, Text, Date, Time, Truth, kind]);
            match kinds.into_iter().find(|&(known, _)| Some(known) == letter) {
                Some((_, kind)) if c == '$' => sql += &self.expression(kind, depth - 1),
                Some((_, kind)) => sql += &self.constant(kind),
                None => sql.push(c),
            }
        }
        sql
    }

    /// An expression of a kind that the scope has, and so never a bare constant.
    fn column(&mut self, depth: u8) -> Column {
        let (_, kind) = self.any(&self.scope.clone());
        (self.expression(kind, depth), kind)
    }

    fn condition(&mut self, keyword: &str) -> String {
        if self.one_in(3) {
            format!(" {keyword} {}", self.expression(Truth, 2))
        } else {
            String::new()
        }
    }

    fn aggregate(&mut self) -> Column {
        let ((value, kind), (by, _)) = (self.column(1), self.column(1));
        let test = if self.one_in(4) { self.expression(Truth, 1) } else { String::new() };
        let filter =
            if test.is_empty() { String::new() } else { format!(" FILTER (WHERE {test})") };
        let (extreme, direction) = self.any(&[("min", "ASC"), ("max", "DESC")]);
        match self.rng.u8(..7) {
            0 => (format!("count(*){filter}"), Whole),
            1 => (format!("count({value}){filter}"), Whole),
            2 => (format!("count(DISTINCT {value}){filter}"), Whole),
            3 => {
                // Beside a sum of 38 digits, DuckDB would drop the decimals of other numbers.
                let sum = format!("sum({}){filter}", self.expression(Decimal, 1));
                (self.spelt(sum.clone(), format!("CAST({sum} AS DECIMAL(18, 2))")), Decimal)
            }
            4 => {
                let test = if test.is_empty() { "true" } else { &test };
                let ours = format!("arg_{extreme}({value}, {by}){filter}");
                let theirs = format!(
                    "first({value} ORDER BY coalesce({by}) {direction}, coalesce({value})) \
                     FILTER (WHERE {test} AND {value} IS NOT NULL AND {by} IS NOT NULL)"
                );
                (self.spelt(ours, theirs), kind)
            }
            _ => (format!("{extreme}({value}){filter}"), kind),
        }
    }

    /// An aggregate that DuckDB computes in floats, so that nothing may be built on it.
    fn inexact_aggregate(&mut self) -> Column {
        let [x, y] =
            [Decimal, Whole].map(|kind| format!("CAST({} AS DOUBLE)", self.expression(kind, 1)));
        let sql = match self.rng.u8(..5) {
            0 => format!("quantile_cont({x}, 0.{})", self.rng.u8(..100)),
            1 => self.spelt(format!("corr({x}, {y})"), format!("nullif(corr({x}, {y}), 'nan')")),
            2 => self
                .spelt(format!("sum({x}) / sum({y})"), format!("sum({x}) / nullif(sum({y}), 0)")),
            _ => format!("{}({x})", self.any(&["avg", "median", "stddev", "variance"])),
        };
        (sql, Decimal)
    }

    fn source(&mut self, alias: &str, depth: u8) -> (String, Vec<Column>) {
        if depth < 2 && self.one_in(3) {
            let Query { sql, kinds, .. } = self.select(depth + 1);
            let columns =
                kinds.into_iter().enumerate().map(|(at, kind)| (format!("{alias}.c{at}"), kind));
            return (format!("({sql}) {alias}"), columns.collect());
        }
        // Only the first table of a join is the large one.
        let (path, _) = self.any(&TABLES[usize::from(alias != "t")..]);
        (
            format!("'{path}' {alias}"),
            COLUMNS.map(|(name, kind, _)| (format!("{alias}.{name}"), kind)).into(),
        )
    }

    /// Sets the scope.
    fn from(&mut self, depth: u8) -> String {
        let (mut sql, mut scope) = self.source("t", depth);
        let joins = self.any(&[0, 0, 0, 1, 1, 2 - usize::from(depth).min(2)]);
        for alias in &["u", "v"][..joins] {
            let (source, columns) = self.source(alias, depth + 1);
            let pairs =
                scope.iter().flat_map(|left| columns.iter().map(move |right| (left, right)));
            let pairs = pairs.filter(|(left, right)| left.1 == right.1 && left.1 != Truth);
            let keys: Vec<_> =
                pairs.map(|(left, right)| format!("{} = {}", left.0, right.0)).collect();
            if keys.is_empty() {
                continue;
            }
            let (is_left, keys) =
                (self.rng.bool(), self.several(2, |it| it.any(&keys)).join(" AND "));
            scope.extend(columns.clone());
            self.scope = if is_left { columns } else { scope.clone() };
            let kind = if is_left { "LEFT JOIN" } else { "JOIN" };
            sql += &format!(" {kind} {source} ON {keys}{}", self.condition("AND"));
        }
        if joins == 0 {
            // A subquery's columns then have the names of this query's aliases.
            scope.iter_mut().for_each(|(name, _)| *name = name.replace("t.", ""));
        }
        self.scope = scope;
        sql
    }

    fn direction(&mut self) -> &'static str {
        self.any(&["", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST"])
    }

    fn select(&mut self, depth: u8) -> Query {
        let mut clauses = format!("FROM {}{}", self.from(depth), self.condition("WHERE"));
        let (mut columns, mut is_exact) = (self.several(3, |it| it.column(2)), true);
        if self.rng.bool() {
            columns.truncate(self.rng.usize(..3));
            let keys = columns.iter().enumerate().map(|(at, (key, _))| match self.rng.bool() {
                true => (at + 1).to_string(),
                false => key.clone(),
            });
            let keys = Vec::from_iter(keys).join(", ");
            clauses += if keys.is_empty() { "" } else { " GROUP BY " };
            clauses += &keys;
            columns.extend(self.several(3, Self::aggregate));
            let inexact = self.inexact_aggregate();
            self.scope = columns.clone();
            self.scope.push(("count(*)".into(), Whole));
            clauses += &self.condition("HAVING");
            columns.push(self.column(1));
            if depth == 0 && self.rng.bool() {
                columns.push(inexact);
                is_exact = false;
            }
        }
        if is_exact && self.one_in(4) {
            let (partition, order) = (self.column(1).0, self.column(1).0 + self.direction());
            let ties: String = columns.iter().map(|(value, _)| format!(", {value}")).collect();
            let ties = self.spelt(String::new(), ties);
            let number =
                format!("row_number() OVER (PARTITION BY {partition} ORDER BY {order}{ties})");
            clauses += &format!(
                " QUALIFY {number} {}",
                self.any(&["= 1", "<= 3", "< 3", "> 1", "IN (1, 3)"])
            );
            columns.extend(self.rng.bool().then_some((number, Whole)));
        }
        let is_ordered = self.one_in(if depth == 0 { 2 } else { 4 });
        if is_ordered {
            let exact = columns.len() - usize::from(!is_exact);
            let keys = self.several(2, |it| {
                let at = it.rng.usize(..exact);
                it.any(&[format!("c{at}"), (at + 1).to_string()]) + it.direction()
            });
            let ties = (1..=exact).map(|position| format!(", {position}")).collect();
            clauses += &format!(" ORDER BY {}{}", keys.join(", "), self.spelt(String::new(), ties));
            clauses += self.any(&["", "", " LIMIT 1", " LIMIT 12", " LIMIT 20 OFFSET 3"]);
        }
        let distinct = if is_exact && self.one_in(6) { "DISTINCT " } else { "" };
        let items = columns.iter().enumerate().map(|(at, (value, _))| format!("{value} AS c{at}"));
        let sql = format!("SELECT {distinct}{} {clauses}", Vec::from_iter(items).join(", "));
        Query { sql, is_ordered, kinds: columns.into_iter().map(|(_, kind)| kind).collect() }
    }
}
