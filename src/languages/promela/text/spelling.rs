//! Warnings about how a file is spelt: pasted symbols, which SPIN refuses, and comments that take a line of code.

use modelmend_core::source::lex::{Kind, Token};
use modelmend_core::source::{Code, Diagnostic, Sources, Span, TextEdit, lines};
use rustc_hash::FxHashSet;

/// One warning for all the pasted symbols and quotes among these tokens, and one for each name that is not ASCII.
pub fn foreign(tokens: &[Token], sources: &Sources, warnings: &mut Vec<Diagnostic>) {
    let mut edits = Vec::new();
    let mut names = FxHashSet::default();
    for token in tokens {
        let written = sources.slice(token.span);
        let plain = match token.kind {
            _ if written.is_ascii() => continue,
            Kind::Name if *written == *token.text => {
                if names.insert(written) {
                    let message = format!("SPIN allows only ASCII letters in `{written}`.");
                    warnings.push(Diagnostic::warning(Code::NotPortable, token.span, message));
                }
                continue;
            }
            Kind::Name => format!(" {} ", token.text),
            Kind::Symbol => token.text.to_string(),
            Kind::Quoted if !written.starts_with('"') => format!("\"{}\"", token.text),
            Kind::SingleQuoted if !written.starts_with('\'') => format!("'{}'", token.text),
            _ => continue,
        };
        edits.push(TextEdit::new(token.span, plain));
    }
    if let Some(first) = edits.first() {
        let message =
            format!("`{}` is read as `{}`, which is how SPIN needs it.", sources.slice(first.span), first.text.trim());
        let warning = Diagnostic::warning(Code::NotPortable, first.span, message);
        warnings.push(warning.with_fix("Use SPIN's symbols throughout", edits));
    }
}

/// The warning for a backslash that carries a `//` comment on to the next line, unless nothing is lost by that.
pub fn swallowed_line(backslash: Span, sources: &Sources) -> Option<Diagnostic> {
    let after = &sources.text(backslash.file)[backslash.end as usize..];
    let next_line = lines::of(after).nth(1)?.trim();
    if next_line.is_empty() || next_line.starts_with("//") {
        return None;
    }
    let message = "This comment ends in a backslash, so as in SPIN the next line is part of it.";
    let warning = Diagnostic::warning(Code::Unused, backslash, message);
    Some(warning.with_fix("End the comment on this line", vec![TextEdit::new(backslash.after(), " .")]))
}
