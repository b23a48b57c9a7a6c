//! Reports in the protocol's terms: errors and verdicts are diagnostics, and fixes and patches are code actions.

use crate::api::Request;
use crate::api::check::report::{CheckReport, PropertyView};
use crate::api::patch::report::{CauseView, PatchReport, PatchView};
use crate::api::view::{DiagnosticView, FixView, SpanView};
use lsp_types::{
    CodeAction, CodeActionKind, Diagnostic, DiagnosticSeverity, NumberOrString, Position, Range, TextEdit, Uri,
    WorkspaceEdit,
};
use modelmend_analysis::repair::patch::Trust;
use modelmend_core::source::{Severity, lines};
use modelmend_engines::check::Verdict;

pub struct Findings {
    uri: Uri,
    lines: Lines,
    diagnostics: Vec<Diagnostic>,
    published: Option<Vec<Diagnostic>>,
    /// Each with the places at which it is offered.
    pub actions: Vec<(Vec<Range>, CodeAction)>,
    /// The places of the properties that fail.
    pub failures: Vec<Range>,
}

impl Findings {
    pub fn new(uri: Uri, text: &str) -> Findings {
        let lines = Lines::new(text);
        Findings { uri, lines, diagnostics: Vec::new(), published: None, actions: Vec::new(), failures: Vec::new() }
    }

    /// The diagnostics, if they differ from those that were taken last.
    pub fn take_news(&mut self) -> Option<Vec<Diagnostic>> {
        if self.published.as_ref() == Some(&self.diagnostics) {
            return None;
        }
        Some(self.published.insert(self.diagnostics.clone()).clone())
    }

    pub fn show_load(&mut self, diagnostics: &[DiagnosticView]) {
        self.diagnostics.clear();
        self.actions.clear();
        self.failures.clear();
        for diagnostic in diagnostics {
            let severity = match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
            };
            let place = self.add(&diagnostic.span, severity, &diagnostic.code.to_string(), &diagnostic.message);
            diagnostic.fix.iter().for_each(|fix| self.offer_fix(place, fix));
        }
    }

    pub fn show_check(&mut self, report: &CheckReport, causes: &[CauseView]) {
        self.show_load(&report.diagnostics);
        for (index, property) in report.properties.iter().enumerate() {
            let mut sentences = Vec::from_iter(property.counterexample.iter().map(|evidence| &evidence.why));
            sentences
                .extend(causes.iter().filter(|cause| cause.properties.contains(&index)).map(|cause| &cause.message));
            if property.verdict == Verdict::Unknown {
                sentences.extend(report.stopped.iter().map(|stopped| &stopped.message));
            }
            self.show_verdict(property, &sentences);
        }
    }

    fn show_verdict(&mut self, property: &PropertyView, sentences: &[&String]) {
        let (severity, code, verb) = match property.verdict {
            Verdict::Holds => (DiagnosticSeverity::HINT, "holds", "holds"),
            Verdict::Fails => (DiagnosticSeverity::ERROR, "fails", "fails"),
            Verdict::Unknown => (DiagnosticSeverity::INFORMATION, "unknown", "is not decided"),
        };
        let mut message = match &property.value {
            Some(value) => format!("`{}` is {value}.", property.text),
            None => format!("`{}` {verb}.", property.text),
        };
        sentences.iter().for_each(|sentence| message += &format!(" {sentence}"));
        let place = self.add(&property.span, severity, code, &message);
        if property.verdict == Verdict::Fails {
            self.failures.push(place);
        }
        for caveat in &property.caveats {
            self.add(&property.span, DiagnosticSeverity::WARNING, "caveat", &caveat.message);
            caveat.fix.iter().for_each(|fix| self.offer_fix(place, fix));
        }
    }

    /// What is about another file goes at the top of this one.
    fn add(&mut self, span: &SpanView, severity: DiagnosticSeverity, code: &str, message: &str) -> Range {
        let (range, message) = match &span.file {
            None => (self.lines.range(span), message.into()),
            Some(file) => (Range::default(), format!("{file}:{}: {message}", span.line)),
        };
        self.diagnostics.push(Diagnostic {
            range,
            severity: Some(severity),
            code: Some(NumberOrString::String(code.into())),
            source: Some("modelmend".into()),
            message,
            ..Diagnostic::default()
        });
        range
    }

    /// Another file may have unsaved changes, so only edits of this one are offered.
    fn offer_fix(&mut self, place: Range, fix: &FixView) {
        if fix.edits.iter().all(|edit| edit.span.file.is_none()) {
            let edits = fix.edits.iter().map(|edit| TextEdit::new(self.lines.range(&edit.span), edit.text.clone()));
            self.offer(vec![place], &fix.title, edits.collect());
        }
    }

    /// A likely patch is offered at the properties that fail, and at the text that it changes.
    pub fn offer_patches(&mut self, found: &PatchReport, request: &Request) {
        let is_offered = |patch: &&PatchView| patch.trust == Trust::Likely && patch.files.is_empty();
        for patch in found.patches.iter().chain(&found.assumptions).filter(is_offered) {
            let edit = self.lines.edit(&request.source, &patch.source);
            let mut places = self.failures.clone();
            places.push(edit.range);
            self.offer(places, &patch.summary, vec![edit]);
        }
    }

    fn offer(&mut self, places: Vec<Range>, title: &str, edits: Vec<TextEdit>) {
        let action = CodeAction {
            title: title.into(),
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(WorkspaceEdit::new([(self.uri.clone(), edits)].into())),
            ..CodeAction::default()
        };
        self.actions.push((places, action));
    }
}

/// Whether they share a line, so that the caret need not be on the very word.
pub fn overlap(a: Range, b: Range) -> bool {
    a.start.line <= b.end.line && b.start.line <= a.end.line
}

/// Where each line of a text starts. Reports and the protocol both count in UTF-16.
struct Lines(Vec<u32>);

impl Lines {
    fn new(text: &str) -> Lines {
        let units: Vec<u16> = text.encode_utf16().collect();
        let ends_line = |at: usize| units[at] == 0x0A || units[at] == 0x0D && units.get(at + 1) != Some(&0x0A);
        let starts = (0..units.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
        Lines([0].into_iter().chain(starts).collect())
    }

    fn position(&self, offset: u32) -> Position {
        let line = self.0.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, offset - self.0[line])
    }

    fn range(&self, span: &SpanView) -> Range {
        Range::new(self.position(span.from), self.position(span.to))
    }

    /// The edit of whole lines that makes `after` of this text.
    fn edit(&self, before: &str, after: &str) -> TextEdit {
        let old: Vec<&str> = lines::with_ends(before).collect();
        let new: Vec<&str> = lines::with_ends(after).collect();
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let end_of = |lines: &[&str]| self.position(lines.concat().encode_utf16().count() as u32);
        TextEdit::new(
            Range::new(end_of(&old[..head]), end_of(&old[..old.len() - tail])),
            new[head..new.len() - tail].concat(),
        )
    }
}
