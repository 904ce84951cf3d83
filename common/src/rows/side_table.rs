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
use crate::input::{Encoding, Source};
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
    // It is read twice, and a pipe would be empty the second time.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        let cause = "--lookup needs a plain file; save the table to one";
        return Err(Error::usage(cause).at(path.display()));
    }
    // Replacing broken bytes, as `--encoding utf-8` does, would only hide why a key is not found.
    let encoding = stated.filter(|&stated| stated != Encoding::UTF_8 && !is_unicode(path));
    let options = options_with(Some(Schemas::default()));
    let settle =
        |names: &[String]| options.settle(&Columns(names.to_vec()), open(path, encoding)?, None);
    let by_name = number(on).is_none().then(|| settle(&[on.to_owned()]));
    let schema = by_name.filter(Result::is_ok).unwrap_or_else(|| settle(&[]))?;
    let names = schema.names().map(NameIndex::new).ok_or_else(|| {
        Error::fatal("the lookup file is empty; it needs a header").at(path.display())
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
    let source = Source::open(path).map(|source| source.encoded(encoding));
    source
        .map_err(|cause| Error::fatal(format!("--lookup {cause}; on Hadoop, ship it with -files")))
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
