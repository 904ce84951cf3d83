//! A task whose job exchanges packed blocks. Its own code sees no difference.

use std::cell::RefCell;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use super::execute;
use crate::exchange::{BlockSorter, Inbox, Outbox, UNPACKED};
use crate::job::add_to_hadoops_counter;
use crate::streaming::counter::HadoopCounter;
use crate::streaming::{KeyCut, counter, property};
use crate::{Error, Input, JobContext, Output, Result, Text};

/// Any task, so that this code is compiled only once.
pub type AnyTask<'t> = Box<dyn FnOnce(Input<'_>, &mut Output<'_>) -> Result<()> + 't>;

/// A whole block passes through it in one system call, and small ones are gathered.
const PIPE_BUFFER: usize = 64 << 10;

pub fn map(task: AnyTask<'_>, job: JobContext, input: Input<'_>, stdout: impl Write) -> Result<()> {
    let mappers = job.parsed_setting(property::MAPS)?.unwrap_or(1);
    let packs_partials = job.setting(property::PACKS_PARTIALS).is_some();
    let cut = KeyCut::of_output(&property::MAP, job.settings())?;
    let sorter = RefCell::new(BlockSorter::new(job.reducers()?, cut));

    // What the task prints by itself is records too, and must not land among the blocks.
    let mut printed = tempfile::tempfile()?;
    #[cfg(unix)]
    rustix::stdio::dup2_stdout(&printed).map_err(io::Error::from)?;

    let send = &mut |line: Text<'_>, key_len| sorter.borrow_mut().add_pair(line, key_len);
    execute(task, job, input, &mut TextSink(&sorter), |out| {
        out.outbox = Some(Outbox { send, packed: packs_partials });
    })?;
    sorter.borrow_mut().end_text()?;
    io::stdout().flush()?;
    printed.rewind()?;
    io::copy(&mut printed, &mut TextSink(&sorter))?;

    let mut sorter = sorter.into_inner();
    sorter.end_text()?;
    let spared = sorter.finish(mappers, &mut BufWriter::with_capacity(PIPE_BUFFER, stdout))?;
    add_to_hadoops_counter(counter::MAP_OUTPUT_RECORDS, spared as i64);
    Ok(())
}

struct TextSink<'p>(&'p RefCell<BlockSorter>);

impl Write for TextSink<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().add_text(text)?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The records in the blocks on stdin.
pub fn inbox() -> Result<Inbox<'static>> {
    Inbox::of_blocks(BufReader::with_capacity(PIPE_BUFFER, take_stdin()?), |spared| {
        add_to_hadoops_counter(counter::REDUCE_INPUT_RECORDS, spared as i64);
    })
}

/// Leaves stdin empty, so that neither the task's own code nor a program that it starts meets blocks.
#[cfg(unix)]
fn take_stdin() -> io::Result<impl Read> {
    let blocks = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(std::fs::File::from(blocks))
}

#[cfg(not(unix))]
fn take_stdin() -> io::Result<impl Read> {
    Ok(io::stdin())
}

pub fn reduce(
    task: AnyTask<'_>,
    job: JobContext,
    input: Input<'_>,
    mut stdout: impl Write,
) -> Result<()> {
    let (has_records, bytes_read) =
        (crate::exchange::has_records(&input), input.stored_bytes.clone());
    let is_told = job.is_told_to_pack();
    execute(task, job, input, &mut stdout, |_| {})?;
    if has_records && bytes_read.get() == 0 {
        return Err(Error::fatal(format!(
            "the reducer has not read its `Input`, and stdin holds only packed blocks; add -D {}=false",
            property::PACKED
        )));
    }
    if is_told {
        add_to_hadoops_counter(HadoopCounter { shown: UNPACKED, spelt: UNPACKED }, 1);
    }
    Ok(())
}
