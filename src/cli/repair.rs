//! The report of `repair` as text: each patch as a unified diff, then the updates in words.

use super::{Outcome, Run, list, text};
use similar::TextDiff;

pub fn present(run: &Run, write: bool) -> Result<(String, Outcome), String> {
    let (name, source) = (run.path.display().to_string(), &run.session.request.source);
    let (patches, mut out) = (list(&run.report["patches"]), String::new());
    for (rank, patch) in (1..).zip(patches) {
        out += &format!("# Patch {rank}: {}\n", text(&patch["summary"]));
        out += &TextDiff::from_lines(source.as_str(), patch["source"].as_str().unwrap_or("")).unified_diff().header(&name, &name).to_string();
    }
    if let Some(best) = patches.first().and_then(|patch| patch["source"].as_str()).filter(|_| write) {
        if source.contains(char::REPLACEMENT_CHARACTER) {
            return Err("the file is not UTF-8, so writing it would change other text. Nothing was written".into());
        }
        std::fs::write(run.path, best).map_err(|error| error.to_string())?;
        return Ok((out + &format!("# Patch 1 was written to {name}.\n"), Outcome::Holds));
    }
    Ok((out, Outcome::Fails))
}
