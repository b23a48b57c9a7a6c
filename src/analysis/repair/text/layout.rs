//! Taking text out and putting it in, so that comments stay and the layout looks hand-made.

use modelmend_core::model::outline::Dialect;
use modelmend_core::source::{Sources, Span, TextEdit, apply_edits, lines};

/// The longest quotation in a sentence.
const BRIEF: usize = 60;

/// Makes edits to one model's text.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub sources: &'a Sources,
    pub dialect: Dialect,
}

/// The files after the edits, or `None` if two of them overlap.
pub fn apply(sources: &Sources, edits: &[TextEdit]) -> Option<Sources> {
    let mut edited = sources.clone();
    for file in sources.ids() {
        let own: Vec<TextEdit> = edits.iter().filter(|edit| edit.span.file == file).cloned().collect();
        if !own.is_empty() {
            edited = edited.with_text(file, apply_edits(sources.text(file), &own)?);
        }
    }
    Some(edited)
}

/// Some text on one short line.
pub fn shorten(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() > BRIEF { line.chars().take(BRIEF - 1).chain(['…']).collect() } else { line }
}

impl<'a> Layout<'a> {
    /// A span's text for use in a sentence.
    pub fn brief(self, span: Span) -> String {
        let start: String = self.sources.slice(span).chars().take(4 * BRIEF).collect();
        shorten(start.trim_end_matches(';'))
    }

    /// What is before a span on its line.
    fn lead(self, span: Span) -> &'a str {
        let before = &self.sources.text(span.file)[..span.start as usize];
        before.rsplit_once('\n').map_or(before, |(_, lead)| lead)
    }

    /// What is after a span on its line.
    fn trail(self, span: Span) -> &'a str {
        let after = &self.sources.text(span.file)[span.end as usize..];
        after.split_once(['\r', '\n']).map_or(after, |(trail, _)| trail)
    }

    /// The blanks before a span, if nothing else is before it on its line.
    fn indentation(self, span: Span) -> Option<&'a str> {
        let lead = self.lead(span);
        lead.trim().is_empty().then_some(lead)
    }

    pub fn newline(self, span: Span) -> &'static str {
        let first_line = lines::with_ends(self.sources.text(span.file)).next();
        ["\r\n", "\r"].into_iter().find(|end| first_line.is_some_and(|line| line.ends_with(end))).unwrap_or("\n")
    }

    /// A line end, and blanks up to the column in which the span starts.
    pub fn line_break(self, span: Span) -> String {
        let blanks: String = self.lead(span).chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        format!("{}{blanks}", self.newline(span))
    }

    /// What goes between the text at `span` and a new neighbour: a new line if it has one of its own.
    pub fn gap(self, span: Span) -> String {
        if self.indentation(span).is_some() { self.line_break(span) } else { " ".into() }
    }

    fn comment_starts(self) -> &'static [&'static str] {
        if self.dialect == Dialect::Promela { &["/*", "//"] } else { &["--"] }
    }

    /// The end of the span's last line, if only a separator and a comment come between.
    pub fn line_end(self, span: Span) -> Option<Span> {
        let trail = self.trail(span);
        let rest = trail.trim().trim_start_matches("->").trim_start_matches([';', ' ', '\t']);
        let is_comment = self.comment_starts().iter().any(|start| rest.starts_with(start));
        let runs_on = rest.starts_with("/*") && !rest.ends_with("*/");
        let end = span.end as usize + trail.len();
        (rest.is_empty() || is_comment && !runs_on).then(|| Span::new(span.file, end, end))
    }

    /// Puts an option or an SMV item after its neighbour, on a line of its own if the neighbour ends a line.
    pub fn below(self, neighbour: Span, text: &str) -> TextEdit {
        match self.line_end(neighbour) {
            Some(end) => TextEdit::new(end, format!("{}{text}", self.line_break(neighbour))),
            None => TextEdit::new(neighbour.after(), format!(" {text}")),
        }
    }

    pub fn statement_before(self, statement: Span, text: &str) -> TextEdit {
        TextEdit::new(statement.before(), format!("{text};{}", self.gap(statement)))
    }

    pub fn statement_after(self, statement: Span, text: &str) -> TextEdit {
        let gap = self.gap(statement);
        let has_separator = [";", "->"].iter().any(|mark| self.trail(statement).trim_start().starts_with(mark));
        match self.line_end(statement) {
            Some(end) if has_separator && gap != " " => TextEdit::new(end, format!("{gap}{text};")),
            _ => TextEdit::new(statement.after(), format!(";{gap}{text}")),
        }
    }

    /// Deletes a span, and its line if it has that to itself. There is no such edit if a comment would be lost.
    pub fn deletion(self, span: Span) -> Option<TextEdit> {
        if self.comment_starts().iter().any(|start| self.sources.slice(span).contains(start)) {
            return None;
        }
        let after = &self.sources.text(span.file)[span.end as usize..];
        let next_line = after.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
        Some(match self.indentation(span).zip(next_line) {
            Some((indentation, rest)) => {
                let start = span.start as usize - indentation.len();
                let end = span.end as usize + after.len() - rest.len();
                TextEdit::new(Span::new(span.file, start, end), "")
            }
            None => TextEdit::new(span, ""),
        })
    }

    /// Deletes a statement with its separator. Where that would leave a gap, `skip` takes its place.
    pub fn statement_deletion(self, span: Span, is_alone: bool) -> Option<TextEdit> {
        let text = self.sources.text(span.file);
        let before = text[..span.start as usize].trim_end();
        let is_labelled = before.ends_with(':') && !before.ends_with("::");
        let after = &text[span.end as usize..];
        let rest = [";", "->"].into_iter().find_map(|mark| after.trim_start_matches([' ', '\t']).strip_prefix(mark));
        match rest {
            Some(rest) if !is_alone && !is_labelled => {
                let end = span.end as usize + after.len() - rest.trim_start_matches(' ').len();
                self.deletion(Span { end: end as u32, ..span })
            }
            _ => Some(TextEdit::new(span, "skip")),
        }
    }

    pub fn exchange(self, first: Span, second: Span) -> Vec<TextEdit> {
        self.rotation(&[first, second])
    }

    /// Gives each span the text of the next, and the last that of the first.
    pub fn rotation(self, spans: &[Span]) -> Vec<TextEdit> {
        let sources = spans.iter().cycle().skip(1);
        spans.iter().zip(sources).map(|(&span, &source)| TextEdit::new(span, self.sources.slice(source))).collect()
    }

    pub fn atomic(self, region: Span) -> Vec<TextEdit> {
        vec![TextEdit::new(region.before(), "atomic { "), TextEdit::new(region.after(), " }")]
    }
}
