//! A check in brief, for continuous integration: each verdict beside the one that the model's comments expect.

use super::{File, Outcome, cause, lines};
use crate::api::check::report::{CheckReport, PropertyView};
use base64::Engine;
use modelmend_core::source::lines;
use modelmend_engines::check::Verdict;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub states: f64,
    pub seconds: f64,
    /// The limit that left something undone, in a sentence.
    pub stopped: Option<String>,
    pub rows: Vec<Row>,
}

/// One property's verdict.
#[derive(Serialize, Deserialize)]
pub struct Row {
    /// `file:line`: of the assertion that fails, or else of the property.
    pub place: String,
    /// Its name, or else its text.
    pub title: String,
    /// The verdict or the value, in a word.
    pub answer: String,
    pub(super) outcome: Outcome,
    /// What is wrong, unless the outcome is `Holds`.
    pub complaint: String,
    /// The counterexample, as it is printed.
    pub detail: String,
    /// Opens the counterexample in the playground.
    pub link: Option<String>,
}

impl Summary {
    pub(super) fn new(
        file: &File,
        report: &CheckReport,
        seconds: f64,
        playground: Option<&str>,
    ) -> Result<Summary, String> {
        let expected = expectations(file, report)?;
        let mut rows = Vec::new();
        for (index, property) in report.properties.iter().enumerate() {
            let mut row = Row::new(file, property, expected[index]);
            if let (Some(playground), Some(_), Outcome::Fails) = (playground, &property.counterexample, row.outcome) {
                row.link = Some(link(playground, file, index)?);
            }
            rows.push(row);
        }
        let stopped = report.stopped.as_ref().map(|stopped| stopped.message.clone());
        Ok(Summary { states: report.states, seconds, stopped, rows })
    }

    pub(super) fn outcome(&self) -> Outcome {
        let least = if self.stopped.is_some() { Outcome::NotFinished } else { Outcome::Holds };
        self.rows.iter().map(|row| row.outcome).fold(least, Outcome::max)
    }

    /// A line for each verdict that is not as expected, in the form that editors and CI logs link from.
    pub fn faults(&self) -> String {
        let mut out = Vec::new();
        for row in self.rows.iter().filter(|row| row.outcome != Outcome::Holds) {
            let severity = if row.outcome == Outcome::Fails { "error" } else { "warning" };
            out.push(format!("{}: {severity}: {}", row.place, row.complaint));
            out.extend(row.link.iter().map(|link| format!("  {link}")));
        }
        lines(out)
    }
}

impl Row {
    fn new(file: &File, property: &PropertyView, expected: Verdict) -> Row {
        let title = property.name.as_ref().unwrap_or(&property.text).clone();
        let (answer, outcome, complaint) = match property.verdict {
            Verdict::Holds if expected == Verdict::Fails => ("holds", Outcome::Fails, "holds, but is expected to fail"),
            Verdict::Holds => ("holds", Outcome::Holds, ""),
            Verdict::Fails if expected == Verdict::Fails => ("fails", Outcome::Holds, ""),
            Verdict::Fails => ("fails", Outcome::Fails, "fails"),
            Verdict::Unknown => ("unknown", Outcome::NotFinished, "is not decided"),
        };
        let evidence = property.counterexample.as_ref();
        let last_step = evidence.and_then(|evidence| evidence.edges.last()?.step.as_ref());
        let span = last_step.and_then(|step| step.failure.as_ref()).map_or(&property.span, |failure| &failure.span);
        let path = span.file.as_ref().map_or(file.path.into(), |name| file.path.with_file_name(name));
        let why = evidence.map_or("", |evidence| &evidence.why);
        Row {
            place: format!("{}:{}", path.display(), span.line),
            complaint: format!("`{title}` {complaint}. {why}").trim_end().into(),
            title,
            answer: property.value.as_ref().map_or(answer.into(), ToString::to_string),
            outcome,
            detail: lines(evidence.into_iter().flat_map(super::check::evidence)),
            link: None,
        }
    }
}

/// Each property's expected verdict. `@expect fails` in a comment is about the property on its line or, if it stands
/// alone, on the next; and `@expect NAME: fails` about those of that name or kind.
fn expectations(file: &File, report: &CheckReport) -> Result<Vec<Verdict>, String> {
    let properties = &report.properties;
    let mut expected = vec![Verdict::Holds; properties.len()];
    for (line, text) in lines::numbered_stretches(&file.session.request.source) {
        let Some((before, words)) = text.split_once("@expect") else { continue };
        if words.starts_with(char::is_alphanumeric) {
            continue;
        }
        let mut words = words
            .split(|letter: char| letter.is_whitespace() || ":*,.".contains(letter))
            .filter(|word| !word.is_empty());
        let (name, verdict) = match (words.next(), words.next()) {
            (Some("fails"), _) => (None, Verdict::Fails),
            (Some("holds"), _) => (None, Verdict::Holds),
            (name, Some("fails")) => (name, Verdict::Fails),
            (name, Some("holds")) => (name, Verdict::Holds),
            _ => return Err(format!("line {line} should say `@expect fails` or `@expect NAME: fails`")),
        };
        let starts_at = |property: &PropertyView, line| property.span.file.is_none() && property.line == line;
        let own_line = if before.contains(char::is_alphanumeric) { line } else { line + 1 };
        let is_meant = |property: &PropertyView| match name {
            Some(name) => property.name.as_deref() == Some(name) || property.kind == name,
            None => starts_at(property, own_line),
        };
        // `--properties` may have left out the one that is meant.
        if !properties.iter().any(is_meant) && file.session.request.properties.is_none() {
            return Err(format!("the `@expect` on line {line} is about no property"));
        }
        properties
            .iter()
            .zip(&mut expected)
            .filter(|(property, _)| is_meant(property))
            .for_each(|(_, own)| *own = verdict);
    }
    Ok(expected)
}

/// A link as the page makes them, which opens at a property's trace.
fn link(playground: &str, file: &File, property: usize) -> Result<String, String> {
    let request = &file.session.request;
    let mut options = serde_json::to_value(request).map_err(cause)?;
    if let Some(fields) = options.as_object_mut() {
        let is_unset = |value: &serde_json::Value| value.is_null() || *value == json!([]) || *value == json!({});
        fields.retain(|name, value| !["name", "source", "files"].contains(&name.as_str()) && !is_unset(value));
    }
    let work = json!({
        "name": request.name, "source": request.source, "files": request.files,
        "options": options, "view": "trace", "property": property,
    });
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(work.to_string().as_bytes(), 9);
    Ok(format!("{playground}#v1.{}", base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(packed)))
}
