//! The macros that a request defines, as `spin -DN=5` does, and warnings about those that have no effect.

use super::LEXICON;
use super::macros::Macros;
use modelmend_core::source::lex::{Kind, Token, lex};
use modelmend_core::source::{Code, Diagnostic, FileId, Sources, Span, TextEdit, lines};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Of each such macro, whether a file that was read has its name in it.
pub struct Given(FxHashMap<Rc<str>, bool>);

impl Given {
    pub fn new(sources: &Sources, macros: &mut Macros) -> Result<Given, Diagnostic> {
        let mut given = Given(FxHashMap::default());
        let mut values = Vec::new();
        for (head, value) in sources.defines() {
            let refuse = |cause: &str| {
                Diagnostic::error(Code::Request, Span::default(), format!("In `{head}={value}`: {cause}"))
            };
            let tokens =
                lex(&format!("{head} {value}"), FileId::MAIN, &LEXICON).map_err(|error| refuse(&error.message))?;
            let name = &tokens[0];
            let after_name = head.strip_prefix(&*name.text);
            if name.kind != Kind::Name || !after_name.is_some_and(|after| after.is_empty() || after.starts_with('(')) {
                return Err(refuse("Expected the name of a macro."));
            }
            let body = &tokens[1..tokens.len() - 1];
            macros.define(name, body).map_err(|error| refuse(&error.message))?;
            given.0.insert(name.text.clone(), false);
            values.extend_from_slice(body);
        }
        given.notice(&values);
        Ok(given)
    }

    pub fn notice(&mut self, tokens: &[Token]) {
        if self.0.is_empty() {
            return;
        }
        for token in tokens {
            if let Some(is_named) = self.0.get_mut(&token.text) {
                *is_named = true;
            }
        }
    }

    /// The warning for a `#define` of one of these names. `directive` starts after its `#`.
    pub fn overridden(&self, name: &Token, directive: Span, sources: &Sources) -> Option<Diagnostic> {
        self.0.get(&name.text)?;
        let message = format!("As in SPIN, this replaces the value that `{}` was given from outside.", name.text);
        let text = sources.text(directive.file);
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        // A comment may follow on the line, and may go on past it.
        let after = &text[directive.end as usize..];
        let tail = Some(lines::first(after)).filter(|tail| !tail.contains("/*") || tail.contains("*/"));
        let end = Span { end: directive.end + tail.map_or(0, |tail| tail.len() as u32), ..directive }.after();
        let edits = vec![
            TextEdit::new(directive.before(), format!("ifndef {}{line_end}#", name.text)),
            TextEdit::new(end, format!("{line_end}#endif")),
        ];
        Some(Diagnostic::warning(Code::Request, directive, message).with_fix("Make it a default, with #ifndef", edits))
    }

    pub fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().filter(|(_, is_named)| !**is_named).map(|(name, _)| {
            let message = format!("`{name}` is given a value, but the model never names it.");
            Diagnostic::warning(Code::Request, Span::default(), message)
        })
    }
}
