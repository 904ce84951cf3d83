//! The one error type: a cause, and the place in the input where it arose.

use std::fmt::{self, Display};
use std::io;

/// The result of anything that a task does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a task failed. Any standard error converts with `?`, and gains the input's file and line.
#[derive(Clone)]
pub struct Error(Box<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorClass,
    place: Option<Place>,
    cause: String,
    /// Remedies that hold only for some readers, each after a semicolon.
    advice: String,
    /// Whether `--max-bad` may pass over it.
    is_skippable: bool,
}

/// Where in the input an error arose.
#[derive(Clone)]
pub(crate) struct Place {
    /// The source, with the line if that is known.
    pub name: String,
    /// The offset in the source, if the line is not known.
    pub byte: Option<u64>,
}

impl<T: Display> From<T> for Place {
    fn from(name: T) -> Self {
        Self { name: name.to_string(), byte: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorClass {
    /// It arose at one record, and gains its place.
    Record,
    /// The input ended inside a quoted field.
    OpenRecord,
    /// The input as a whole, the job's settings or the machine are at fault.
    Fatal,
    Usage,
    ClosedPipe,
    /// It tells the launcher, by this exit code, how the job could succeed.
    Signal(u8),
}

impl Error {
    /// The record at hand is bad. Say what is wrong and what would mend it.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self::of(ErrorClass::Record, cause)
    }

    /// The task cannot go on, through no one record's fault.
    #[cold]
    pub fn fatal(cause: impl Display) -> Self {
        Self::of(ErrorClass::Fatal, cause)
    }

    /// The task's arguments are wrong. It exits with 2.
    #[cold]
    pub fn usage(cause: impl Display) -> Self {
        Self::of(ErrorClass::Usage, cause)
    }

    pub(crate) fn of(kind: ErrorClass, cause: impl Display) -> Self {
        let (cause, is_skippable) = (cause.to_string(), kind == ErrorClass::Record);
        Self(Box::new(Inner { kind, place: None, cause, advice: String::new(), is_skippable }))
    }

    /// The record holds `text`, whose bytes that are not UTF-8 leave `question` open.
    #[cfg(feature = "patterns")]
    #[cold]
    pub(crate) fn not_utf8(text: impl fmt::Debug, question: &str) -> Self {
        Self::new(format_args!(
            "{text:?} is not UTF-8, so {question} depends on the encoding; name it, as in \
             --encoding windows-1252, or add --encoding utf-8 if only a few bytes are broken"
        ))
    }

    /// The same error, for a fault that shows at one record but is not that record's alone.
    pub(crate) fn never_skipped(mut self) -> Self {
        self.0.is_skippable = false;
        self
    }

    #[cfg(feature = "rows")]
    pub(crate) fn is_skippable(&self) -> bool {
        self.0.is_skippable
    }

    #[cold]
    pub(crate) fn writing(error: io::Error) -> Self {
        let closed = error.kind() == io::ErrorKind::BrokenPipe;
        let kind = if closed { ErrorClass::ClosedPipe } else { ErrorClass::Fatal };
        Self::of(kind, format_args!("cannot write the output: {error}"))
    }

    /// Names the place, unless the error has one already.
    #[cold]
    pub(crate) fn at(mut self, place: impl Into<Place>) -> Self {
        self.0.place.get_or_insert_with(|| place.into());
        self
    }

    /// Adds a remedy.
    #[cfg(feature = "rows")]
    pub(crate) fn advise(mut self, remedy: impl Display) -> Self {
        self.0.advice += &format!("; {remedy}");
        self
    }

    /// Drops the remedies that were [added](Self::advise).
    #[cfg(feature = "stats")]
    pub(crate) fn without_advice(mut self) -> Self {
        self.0.advice.clear();
        self
    }

    /// The same fault in a side file. The options for the task's input cannot mend that, so the
    /// remedies that name one are left out.
    #[cfg(feature = "rows")]
    pub(crate) fn in_side_file(mut self) -> Self {
        self.0.kind = ErrorClass::Fatal;
        self.0.advice.clear();
        while let Some((cause, remedy)) = self.0.cause.rsplit_once("; ")
            && remedy.contains("--")
        {
            self.0.cause.truncate(cause.len());
        }
        self
    }

    pub(crate) fn kind(&self) -> ErrorClass {
        self.0.kind
    }

    /// Whether the input ended inside a quoted CSV field, as it does when a split cuts a record.
    pub fn ends_inside_record(&self) -> bool {
        self.0.kind == ErrorClass::OpenRecord
    }

    /// Whether the reader of the output went away.
    pub fn is_closed_pipe(&self) -> bool {
        self.0.kind == ErrorClass::ClosedPipe
    }

    /// The exit code of a task that fails so: 2 for bad usage, else 1.
    pub fn exit_code(&self) -> u8 {
        match self.0.kind {
            ErrorClass::Usage => 2,
            ErrorClass::Signal(code) => code,
            _ => 1,
        }
    }
}

/// The same error, for a task that is to exit with `code`.
pub fn with_exit_code(mut error: Error, code: u8) -> Error {
    error.0.kind = ErrorClass::Signal(code);
    error
}

/// An I/O error, or one that it caused, is the machine's fault: `--max-bad` never skips it.
impl<E: std::error::Error + 'static> From<E> for Error {
    #[cold]
    fn from(error: E) -> Self {
        let first: &dyn std::error::Error = &error;
        let mut causes = std::iter::successors(Some(first), |cause| cause.source());
        let converted = Self::new(first);
        if causes.any(|cause| cause.is::<io::Error>()) {
            converted.never_skipped()
        } else {
            converted
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.place {
            Some(Place { name, byte: None }) => write!(f, "{}: ", Printable(name))?,
            Some(Place { name, byte: Some(byte) }) => {
                write!(f, "{}, byte {byte}: ", Printable(name))?
            }
            None => {}
        }
        write!(f, "{}{}", Printable(&self.0.cause), Printable(&self.0.advice))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Shows text on one line, so that it can neither drive a terminal nor forge a `reporter:` line.
pub(crate) struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .chars()
            .try_for_each(|c| if c.is_control() { c.escape_default().fmt(f) } else { c.fmt(f) })
    }
}
