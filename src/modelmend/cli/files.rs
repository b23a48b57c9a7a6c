//! Gathers a model's files from disk into a request.

use super::arguments::Flags;
use super::{cause, system};
use crate::api::Request;
use modelmend_core::source::limits::SOURCE_BYTES;
use modelmend_core::source::lines;
use std::collections::BTreeMap;
use std::path::Path;

/// Stops a file that includes itself under ever longer names.
const MOST_FILES: usize = 256;

/// Reads just past the limit on size, which loading then reports.
pub fn read(path: &Path) -> Result<String, String> {
    let bytes = system::read(path, SOURCE_BYTES + 1).map_err(cause)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn request(path: &Path, flags: &Flags) -> Result<Request, String> {
    let named = |other: &Path| read(other).map_err(|cause| format!("{}: {cause}", other.display()));
    let source = read(path)?;
    let mut files = includes(path, &source);
    for other in &flags.others {
        files.insert(file_name(other), named(other)?);
    }
    let name = flags.name.clone().unwrap_or_else(|| file_name(path));
    let trace = flags.trace.as_deref().map(named).transpose()?;
    Ok(flags.request(name, source, files, trace))
}

/// The files that `#include` lines name, by their paths from the model. The preprocessor reports any that is missed.
pub fn includes(path: &Path, source: &str) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut todo = vec![(String::new(), source.to_string())];
    while files.len() < MOST_FILES
        && let Some((from, text)) = todo.pop()
    {
        for name in lines::of(&text).filter_map(included_name) {
            let name = from.rsplit_once('/').map_or(name.into(), |(folder, _)| format!("{folder}/{name}"));
            if !files.contains_key(&name)
                && let Ok(text) = read(&path.with_file_name(&name))
            {
                files.insert(name.clone(), text.clone());
                todo.push((name, text));
            }
        }
    }
    files
}

fn included_name(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches('\u{feff}').trim_start().strip_prefix('#')?;
    directive.trim_start().strip_prefix("include")?.split(['"', '<', '>', '“', '”']).nth(1)
}
