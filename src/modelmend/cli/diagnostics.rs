//! Errors and warnings on the terminal, each under the line that it is about.

use super::{File, printable, system};
use crate::api::view::DiagnosticView;
use crate::api::view::name_of;
use annotate_snippets::{Level, Renderer, Snippet};
use modelmend_core::source::{FileId, Severity, lines};

/// The most characters of a line that are shown on each side of a fault's start.
const REACH: usize = 100;

pub fn render(file: &File, diagnostics: &[DiagnosticView]) -> String {
    diagnostics.iter().map(|diagnostic| one(file, diagnostic) + "\n").collect()
}

fn one(file: &File, diagnostic: &DiagnosticView) -> String {
    let span = &diagnostic.span;
    let sources = &file.session.sources;
    let other = span.file.as_deref();
    let whole = sources.text(other.and_then(|name| sources.find(name)).unwrap_or(FileId::MAIN));
    let line = lines::of(whole.trim_start_matches('\u{feff}')).nth(span.line as usize - 1).unwrap_or("");
    let line: Vec<u16> = line.encode_utf16().collect();
    let part = |from: usize, to: usize| {
        String::from_utf16_lossy(&line[from.min(line.len())..to.min(line.len())]).replace(char::is_control, " ")
    };
    let start = span.column as usize - 1;
    let length = ((span.to - span.from) as usize).min(REACH);
    let before = part(start.saturating_sub(REACH), start);
    let marked = part(start, start + length);
    let shown = format!("{before}{marked}{} ", part(start + length, start + REACH));
    let level = if diagnostic.severity == Severity::Error { Level::Error } else { Level::Warning };
    let origin = other.map_or_else(|| file.path.display().to_string(), String::from);
    let message = printable(&diagnostic.message);
    let code = name_of(diagnostic.code);
    let fix = diagnostic.fix.as_ref().map_or(String::new(), |fix| printable(&fix.title));
    let mark = level.span(before.len()..before.len() + marked.len()).label(&fix);
    let snippet = Snippet::source(&shown).line_start(span.line as usize).origin(&origin).annotation(mark);
    let renderer = if system::warns_to_a_terminal() { Renderer::styled() } else { Renderer::plain() };
    renderer.render(level.title(&message).id(&code).snippet(snippet)).to_string()
}
