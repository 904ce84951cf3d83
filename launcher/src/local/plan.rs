//! Turns a job's description into decisions, and refuses what cannot be honoured.

use tabmill::engine::streaming::property::{MAP, PipeProperties, REDUCE, Side};
use tabmill::engine::streaming::{KeyCut, Settings};

use super::codec::Codec;
use super::framing::StageFraming;
use super::input::InputFormat;
use super::key_fields::KeyFields;
use super::order::{Partitioner, ShuffleOrder};
use super::properties::{self as property, Properties, unsupported};
use super::worker::Worker;
use crate::{Error, Event, Job, Observer, Result, Runnable};

const LIBRARY: &str = "org.apache.hadoop.mapred.lib.";
const CODECS: &str = "org.apache.hadoop.io.compress.";
const MAX_REDUCERS: usize = 100_000;

/// A job as the engine will run it.
pub struct Plan<'a> {
    pub job: &'a Job,
    pub properties: Properties,
    pub format: InputFormat,
    pub mapper: Stage<'a>,
    pub combiner: Option<Stage<'a>>,
    /// `None` in a map-only job.
    pub reducer: Option<Stage<'a>>,
    pub order: ShuffleOrder,
    pub output_codec: Option<Codec>,
    /// Whether empty part files are left out.
    pub lazy_output: bool,
}

pub struct Stage<'a> {
    /// `mapper`, `combiner` or `reducer`.
    pub role: &'static str,
    pub worker: Worker<'a>,
    /// How its output is prepared for what comes next.
    pub framing: StageFraming,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job, observer: Observer<'_>) -> Result<Self> {
        let note = |text: String| observer(Event::Note(&text));
        let mut properties = Properties::new(&job.settings)?;
        let lazy_output = read_extra_args(job)?;
        let format = InputFormat::new(job.input_format.as_deref(), &properties)?;
        let reducers = match job.reducer_count()? {
            count if count > MAX_REDUCERS => {
                return Err(unsupported(format!("more than {MAX_REDUCERS} reducers")));
            }
            // Its parts, merged, would be the same as the output of one.
            count if job.output.is_none() && is_keywise(job) => count.min(1),
            count => count,
        };

        let mapper = match job.mapper.as_ref().map(|task| Worker::new(task, format.is_plain())) {
            Some(worker) => worker?,
            None => Worker::Identity,
        };
        if mapper.is_built_in() {
            return Err(Error::Usage(
                "the job needs a -mapper program; `cat` passes lines through".into(),
            ));
        }
        let reducer = match &job.reducer {
            _ if reducers == 0 => None,
            Some(task) => Some(Worker::new(task, true)?),
            None => Some(Worker::Identity),
        };
        // `aggregate` brings its own combiner, which changes no result.
        let combiner = match (&job.combiner, &reducer) {
            (None, _) | (_, None | Some(Worker::Aggregate)) => None,
            // A task learns that it is the combiner from its command line, so it needs one.
            (Some(task), _) => Some(Worker::new(task, false)?),
        };
        if combiner.as_ref().is_some_and(Worker::is_built_in) {
            return Err(unsupported("a Java class as -combiner"));
        }

        let framings = Framings::new(&properties, reducer.as_ref(), combiner.is_some(), &note)?;
        let order = order(job, &properties, reducers, &note)?;
        properties.set(property::REDUCES, reducers);
        let stage = |role, worker, framing| Stage { role, worker, framing };
        Ok(Self {
            job,
            format,
            mapper: stage("mapper", mapper, framings.mapper),
            combiner: combiner.map(|worker| stage("combiner", worker, framings.combiner)),
            reducer: reducer.map(|worker| stage("reducer", worker, framings.reducer)),
            order,
            output_codec: output_codec(&properties)?.filter(|_| job.output.is_some()),
            lazy_output,
            properties,
        })
    }

    pub fn maps_in_process(&self) -> bool {
        matches!(self.mapper.worker, Worker::InProcess { .. })
    }

    /// Whether records go from the mapper's tables to the reducer's groups without being lines.
    /// Other framings and orders need their text.
    pub fn exchanges_packed(&self) -> bool {
        let Some(reducer) = &self.reducer else { return false };
        let is_plain =
            |stage: &Stage<'_>| stage.framing.keeps_separator() && stage.framing.separator == b"\t";
        matches!(reducer.worker, Worker::InProcess { unpacks: true, .. })
            && self.maps_in_process()
            && self.combiner.is_none()
            && self.order.comparator.is_none()
            && is_plain(&self.mapper)
            && reducer.framing.key_fields.is_none_or(|fields| {
                is_plain(reducer) && Some(fields) <= self.mapper.framing.key_fields
            })
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage<'a>> {
        std::iter::once(&self.mapper).chain(&self.combiner).chain(&self.reducer)
    }
}

/// The error for a class that Hadoop would not find either.
fn needs_package(property: &str, package: &str, class: &str) -> Error {
    Error::Usage(format!("-D {property} needs the full class name; write {package}{class}"))
}

fn is_keywise(job: &Job) -> bool {
    matches!(&job.reducer, Some(Runnable::Program(program)) if program.keywise)
}

/// Refuses the arguments that only Hadoop understands. Returns whether `-lazyOutput` is there.
fn read_extra_args(job: &Job) -> Result<bool> {
    let mut lazy = false;
    let mut args = job.generic_args.iter().chain(&job.streaming_args).map(String::as_str);
    while let Some(flag) = args.next() {
        match flag {
            "-lazyOutput" => lazy = true,
            "-verbose" => {}
            "-background" | "-debug" | "-info" => return Err(unsupported(flag)),
            _ => match (flag, args.next().unwrap_or_default()) {
                ("-fs", "file:///" | "local") | ("-jt", "local") | ("-io", "text") => {}
                (
                    "-outputformat",
                    "TextOutputFormat" | "org.apache.hadoop.mapred.TextOutputFormat",
                ) => {}
                (_, value) => return Err(unsupported(format!("{flag} {value}"))),
            },
        }
    }
    Ok(lazy)
}

struct Framings {
    mapper: StageFraming,
    combiner: StageFraming,
    reducer: StageFraming,
}

impl Framings {
    fn new(
        properties: &Properties,
        reducer: Option<&Worker<'_>>,
        combined: bool,
        note: &dyn Fn(String),
    ) -> Result<Self> {
        let settings: Settings = properties.iter().collect();
        let key_only = |pipe: &PipeProperties| match properties
            .get(pipe.framing)
            .map(str::to_ascii_lowercase)
            .as_deref()
        {
            None | Some("text") => Ok(false),
            Some(property::WHOLE_LINES) if pipe.framing != MAP.input.framing => Ok(true),
            Some(other) => Err(unsupported(format!("-D {}={other}", pipe.framing))),
        };
        let output_of = |side: &Side, joiner: Option<&str>| -> Result<StageFraming> {
            let separator = properties.separator(side.output.separator);
            let KeyCut { fields, .. } = KeyCut::of_output(side, &settings)?;
            Ok(match key_only(&side.output)? {
                true => StageFraming::new(separator, None, None),
                false => StageFraming::new(separator, Some(fields), joiner),
            })
        };
        key_only(&MAP.input)?;
        let to_file = Some(properties.separator(property::OUTPUT_SEPARATOR));
        let to_program =
            (!key_only(&REDUCE.input)?).then(|| properties.separator(REDUCE.input.separator));
        let to_reducer = match reducer {
            None | Some(Worker::Identity) => to_file,
            Some(Worker::Aggregate) => Some("\n"),
            Some(_) => to_program,
        };
        let mapper = output_of(&MAP, if combined { to_program } else { to_reducer })?;
        let mut combiner = output_of(&REDUCE, to_reducer)?;

        let values_wanted = match reducer {
            Some(Worker::Aggregate) => true,
            None | Some(Worker::Identity) if !combined => false,
            _ => to_program.is_some(),
        };
        if mapper.key_fields.is_none() && values_wanted {
            return Err(Error::Usage(
                "-D stream.map.output=keyonlytext leaves no values, so Hadoop would send `(null)` for each; \
                 add -D stream.reduce.input=keyonlytext".into(),
            ));
        }
        if combined && mapper.key_fields.is_some() != combiner.key_fields.is_some() {
            return Err(Error::Usage(
                "with a -combiner, Hadoop needs keyonlytext for both stream.map.output and \
                 stream.reduce.output, or for neither"
                    .into(),
            ));
        }
        if combined
            && combiner.separator == mapper.separator
            && combiner.key_fields != mapper.key_fields
        {
            combiner.key_fields = mapper.key_fields;
            note(format!(
                "on Hadoop the combiner's keys would be cut differently from the mapper's; \
                 add -D stream.num.reduce.output.key.fields={}",
                mapper.key_fields.unwrap_or(1)
            ));
        }
        let reducer = output_of(&REDUCE, to_file)?;
        Ok(Self { mapper, combiner, reducer })
    }
}

fn order(
    job: &Job,
    properties: &Properties,
    reducers: usize,
    note: &dyn Fn(String),
) -> Result<ShuffleOrder> {
    let parse = |name: &str, options: &str| {
        let separator = properties.separator(property::KEY_FIELD_SEPARATOR);
        let ignored =
            |word: &str| note(format!("{word} in {name} has no effect, here or on Hadoop"));
        KeyFields::parse(options, separator, ignored)
            .map_err(|why| Error::Usage(format!("-D {name}: {why}")))
    };
    let options = |name| properties.get(name).map(|options| parse(name, options)).transpose();
    let partition_fields = match properties.number::<usize>(property::PARTITION_FIELDS)? {
        Some(0) => None,
        Some(count) => Some(parse(property::PARTITION_FIELDS, &format!("-k1,{count}"))?),
        None => options(property::PARTITIONER_OPTIONS)?,
    };

    let mut order = ShuffleOrder::by_bytes(reducers.max(1));
    match job.partitioner.as_deref().map(|class| (class, class.strip_prefix(LIBRARY))) {
        Some((_, Some("KeyFieldBasedPartitioner"))) => {
            order.partitioner = partition_fields.map_or(Partitioner::Utf16, Partitioner::Fields);
        }
        None | Some((_, Some("HashPartitioner"))) if partition_fields.is_some() => note(format!(
            "partitioner options have no effect without -partitioner {LIBRARY}KeyFieldBasedPartitioner"
        )),
        None | Some((_, Some("HashPartitioner"))) => {}
        Some((class, _)) => return Err(unsupported(format!("-partitioner {class}"))),
    }
    match properties.get(property::COMPARATOR).map(str::trim) {
        Some(
            "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
            | "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
        ) => order.comparator = options(property::COMPARATOR_OPTIONS)?,
        Some(class @ "KeyFieldBasedComparator") => {
            return Err(needs_package(property::COMPARATOR, LIBRARY, class));
        }
        Some(class) => return Err(unsupported(format!("-D {}={class}", property::COMPARATOR))),
        None if properties.get(property::COMPARATOR_OPTIONS).is_some() => note(format!(
            "comparator options have no effect without -D {}={LIBRARY}KeyFieldBasedComparator",
            property::COMPARATOR
        )),
        None => {}
    }
    Ok(order)
}

fn output_codec(properties: &Properties) -> Result<Option<Codec>> {
    if properties.switch(property::COMPRESS)? != Some(true) {
        return Ok(None);
    }
    let Some(class) = properties.get(property::CODEC) else {
        return Ok(Some(Codec::Deflate));
    };
    if Codec::from_class(&format!("{CODECS}{class}")).is_some() {
        return Err(needs_package(property::CODEC, CODECS, class));
    }
    let refusal = || unsupported(format!("-D {}={class}", property::CODEC));
    Codec::from_class(class.trim())
        .filter(|codec| codec.has_encoder())
        .map(Some)
        .ok_or_else(refusal)
}
