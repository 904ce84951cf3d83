//! Hadoop's configuration files, for settings that cannot go on a command line.

use std::fs;
use std::path::Path;

use super::client::Client;
use super::files::link;
use crate::cleanup::TempFolder;
use crate::error::IoContext;
use crate::{Job, Result};

const YARN_SITE: &str = "yarn-site.xml";

/// A configuration file that takes in the files of these names, and then sets these properties.
pub fn document<'a>(
    includes: &[String],
    properties: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    let escape = |text: &str| {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\r', "&#13;")
    };
    let includes = includes.iter().map(|name| format!("<xi:include href=\"{name}\"/>\n"));
    let properties = properties.into_iter().map(|(name, value)| {
        let (name, value) = (escape(name), escape(value));
        format!("<property><name>{name}</name><value>{value}</value></property>\n")
    });
    let body: String = includes.chain(properties).collect();
    format!(
        "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n{body}</configuration>\n"
    )
}

/// A copy of Hadoop's configuration folder that also holds the job's `-conf`, `-fs`, `-jt` and
/// `-D`, unless these leave the cluster as it is.
///
/// `yarn logs` takes no generic options, nor does `yarn application` before Hadoop 2.8.
pub fn for_yarn(job: &Job, client: &Client) -> Result<Option<TempFolder>> {
    let (mut files, mut properties) = (Vec::new(), Vec::new());
    for [flag, value] in job.generic_args.as_chunks().0 {
        match flag.as_str() {
            "-conf" => files.push(Path::new(value).to_owned()),
            "-fs" => properties.push(("fs.defaultFS", value.as_str())),
            "-jt" => properties.push(("yarn.resourcemanager.address", value.as_str())),
            _ => {}
        }
    }
    let settings = job.settings.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    properties.extend(settings.filter(|(name, _)| {
        ["dfs.", "fs.", "hadoop.", "ipc.", "yarn."].iter().any(|family| name.starts_with(family))
    }));
    if files.is_empty() && properties.is_empty() {
        return Ok(None);
    }

    let folder = TempFolder::new_in(&std::env::temp_dir())?;
    let add = |file: &Path, name: &Path| {
        let linked =
            std::path::absolute(file).and_then(|file| link(&file, &folder.path().join(name)));
        linked.cannot("make a link to", file.display())
    };
    let installed = client.configuration_folder().and_then(|folder| folder.read_dir().ok());
    for file in installed.into_iter().flatten().flatten().map(|entry| entry.path()) {
        match file.file_name().unwrap_or_default() {
            name if name == YARN_SITE => files.insert(0, file.clone()),
            name => add(&file, name.as_ref())?,
        }
    }
    let names: Vec<_> = (0..files.len()).map(|number| format!("tabmill-{number}.xml")).collect();
    files.iter().zip(&names).try_for_each(|(file, name)| add(file, name.as_ref()))?;
    let site = folder.path().join(YARN_SITE);
    fs::write(&site, document(&names, properties)).cannot("write", site.display())?;
    Ok(Some(folder))
}
