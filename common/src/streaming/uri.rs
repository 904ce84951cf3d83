//! Hadoop's ways to spell the name of one file.

/// Cuts `hdfs://host:8020/a` before its path. A plain path has nothing before it.
pub fn split(name: &str) -> (&str, &str) {
    let scheme = name.find(":/").filter(|&end| !name[..end].contains('/'));
    let path = scheme.map_or(0, |end| match name[end..].strip_prefix("://") {
        Some(rest) => name.len() - rest.len() + rest.find('/').unwrap_or(rest.len()),
        None => end + 1,
    });
    name.split_at(path)
}

/// The names that lead from the root of its file system to `name`, which may be relative to the
/// folder `base`.
pub fn steps<'a>(name: &'a str, base: &'a str) -> Vec<&'a str> {
    let (_, path) = split(name);
    let base = if path.starts_with('/') { "" } else { split(base).1 };
    let mut steps = Vec::new();
    for step in base.split('/').chain(path.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps
}

/// The plainest name for a file: relative if it is below the folder `base`, and with its file system
/// only if that is another.
pub fn shortest(name: &str, base: &str) -> String {
    let (file_system, _) = split(name);
    if !file_system.is_empty() && file_system.trim_end_matches('/') != split(base).0 {
        return name.to_owned();
    }
    let path = steps(name, base);
    match path.strip_prefix(&*steps(base, "")) {
        Some(below) => below.join("/"),
        None => format!("/{}", path.join("/")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_leads_to_one_file() {
        let base = "hdfs://host:8020/user/me";
        for name in
            ["hdfs://host:8020/user/a", "hdfs:///user/a", "file:/user/a", "/user//a", "../a"]
        {
            assert_eq!(steps(name, base), ["user", "a"], "{name}");
        }
        assert_eq!(steps("./b/c:/d", base), ["user", "me", "b", "c:", "d"]);
        assert_eq!(split("s3a://bucket"), ("s3a://bucket", ""));
        let names = ["hdfs://host:8020/user/me/a/b", "./a/b", "../a", "s3a://bucket/user/me/a"];
        assert_eq!(names.map(|name| shortest(name, base)), ["a/b", "a/b", "/user/a", names[3]]);
    }
}
