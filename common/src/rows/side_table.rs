//! Reads a lookup file, which is a table like any other, for the reader that joins it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::batch::Escapes;
use super::columns::number;
use super::lookup::{LookupFile, LookupHeader, LookupRows};
use super::names::NameIndex;
use super::reader::RowReader;
use super::schema::Schemas;
use super::{Columns, RowOptions};
use crate::budget::Budget;
use crate::input::{Binary, Encoding, Peeked, Source};
use crate::streaming::uri;
use crate::{Error, Input, Result};

/// A reader that knows the columns of its lookup file. `encoding` is the input's.
pub(super) fn joining_reader<'o>(
    options: &'o RowOptions,
    wanted: &'o Columns,
    encoding: Option<Encoding>,
) -> Result<RowReader<'o>> {
    let header = options.lookup.as_ref().zip(options.on.as_ref()).map(|(file, on)| {
        file.header(on, || read_header(file.path(), on, file.encoding.or(encoding)))
    });
    RowReader::new(options, wanted, header.transpose()?)
}

/// Reads the rows of the reader's lookup file into `budget`.
pub(super) fn load(reader: &mut RowReader<'_>, budget: &Budget) -> Result<()> {
    let Some(lookup) = &mut reader.lookup else { return Ok(()) };
    lookup.load(|file, header, picks| read_rows(file, header, picks, budget))
}

fn read_header(path: &Path, on: &str, stated: Option<Encoding>) -> Result<LookupHeader> {
    check_is_plain(path)?;
    // Replacing broken bytes, as `--encoding utf-8` does, would only hide why a key is not found.
    let encoding = stated.filter(|&stated| stated != Encoding::UTF_8 && !is_unicode(path));
    let options = options_with(Some(Schemas::default()));
    let settle =
        |names: &[String]| options.settle(&Columns(names.to_vec()), open(path, encoding)?, None);
    let by_name = number(on).is_none().then(|| settle(&[on.to_owned()]));
    let schema = by_name.filter(Result::is_ok).unwrap_or_else(|| settle(&[]));
    let schema = schema.map_err(Error::in_side_file)?;
    let names = schema.names().map(NameIndex::new).ok_or_else(|| {
        Error::fatal("the lookup file is empty, or is not CSV; it needs a header")
            .at(path.display())
    })?;
    let key = names.position(on)?.unwrap_or(0);
    Ok(LookupHeader { schemas: options.schemas, encoding, names, key })
}

fn read_rows(
    file: &LookupFile,
    header: &LookupHeader,
    picks: &[usize],
    budget: &Budget,
) -> Result<LookupRows> {
    let mut rows = LookupRows::new(picks.len() - 1, budget);
    let picks = Columns(picks.iter().map(|pick| (pick + 1).to_string()).collect());
    let options = options_with(header.schemas.clone());
    let mut reader = RowReader::new(&options, &picks, None)?;
    Input::from(open(file.path(), header.encoding)?)
        .each_source(|blocks| {
            reader.read(blocks, |batch| batch.for_each(|cells| rows.insert(cells)))
        })
        .map_err(Error::in_side_file)?;
    Ok(rows)
}

fn options_with(schemas: Option<Schemas>) -> RowOptions {
    RowOptions { header: true, escapes: Escapes::Never, schemas, ..RowOptions::default() }
}

fn open(path: &Path, encoding: Option<Encoding>) -> Result<Source<'static>> {
    Ok(Source::open(path)?.encoded(encoding))
}

/// Fails unless the file is local, is text, and can be read twice, as a pipe cannot.
fn check_is_plain(path: &Path) -> Result<()> {
    let name = path.to_string_lossy();
    let refusal = |cause: &str| Error::fatal(cause).at(format_args!("--lookup {name}"));
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Error::usage("--lookup needs a plain file; save the table to one").at(&name));
    }
    let file = File::open(path).and_then(Peeked::new).map_err(|cause| match uri::split(&name) {
        ("", _) => refusal(&format!(
            "cannot open: {cause}; a task in a Hadoop job of your own needs it shipped with -files"
        )),
        _ => refusal(&format!(
            "it must be a path on this machine; fetch the file first: hadoop fs -get {name}"
        )),
    })?;
    let binary = Binary::by_suffix(path).or_else(|| Binary::by_signature(file.head()));
    binary.map(Binary::description).map_or(Ok(()), |(what, remedy)| {
        Err(refusal(&format!("it must be plain CSV, but is {what}; {remedy}")))
    })
}

/// Whether a file has a byte order mark, or is UTF-8 throughout. Text in another encoding hardly
/// ever is, but for UTF-16, which shows by its NULs, and ISO-2022-JP, by its escapes.
fn is_unicode(path: &Path) -> bool {
    let Ok(mut file) = File::open(path).map(BufReader::new) else { return false };
    let is_utf8 = |line: Vec<u8>| {
        memchr::memchr2(b'\0', b'\x1b', &line).is_none() && str::from_utf8(&line).is_ok()
    };
    file.fill_buf().is_ok_and(|head| encoding_rs::Encoding::for_bom(head).is_some())
        || file.split(b'\n').all(|line| line.is_ok_and(is_utf8))
}
