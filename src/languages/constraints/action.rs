//! Actions: conditions on the values before and after a step, and on who or what made it.

use super::lower::Lowering;
use crate::notation::{Form, Infix, Syntax};
use modelmend_core::logic::constraint::Action;
use modelmend_core::source::{
    Code,
    lex::{Kind, Token},
};
use modelmend_core::source::{Diagnostic, FileId, Span, lines};

/// Makes one token of `by P`, `line 13`, `label cs` and `runs "x = 1"`, so that expressions take each for a name.
/// `followed by` and `preceded by` become one token too.
pub fn join_terms(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined = Vec::new();
    let mut rest = &tokens[..];
    while let [first, tail @ ..] = rest {
        let is_word = |token: &Token| !token.starts_line && token.kind == Kind::Name && !is_operator(token);
        let length = match tail {
            [by, ..] if (first.is("followed") || first.is("preceded")) && by.is("by") => 1,
            [dash, by, ..] if first.is("followed") && dash.is("-") && by.is("by") => 2,
            [number, ..] if first.is("line") && number.kind == Kind::Number => 1,
            [text, ..] if (first.is("runs") || first.is("by")) && text.kind == Kind::Quoted => 1,
            [name, ..] if first.is("label") && is_word(name) => 1,
            [name, ..] if first.is("by") && is_word(name) => {
                // The rest of `a.b` or `user[1]` follows without a space.
                let is_attached = |pair: &[Token]| {
                    let is_part = pair[1].kind != Kind::Symbol || [".", "[", "]"].iter().any(|part| pair[1].is(part));
                    pair[0].span.end == pair[1].span.start && pair[1].kind != Kind::End && is_part
                };
                1 + tail.windows(2).take_while(|pair| is_attached(pair)).count()
            }
            _ => 0,
        };
        joined.push(match tail[..length].last() {
            Some(last) => {
                let what: String = tail[..length].iter().filter(|t| !t.is("-")).map(|t| &*t.text).collect();
                let text = format!("{} {what}", first.text).into();
                let span = first.span.to(last.span);
                Token { kind: Kind::Quoted, text, span, starts_line: first.starts_line }
            }
            None => first.clone(),
        });
        rest = &tail[length..];
    }
    joined
}

fn is_operator(token: &Token) -> bool {
    ["in", "mod", "xor", "followed"].iter().any(|text| token.is(text))
        || super::words::order_named(&token.text).is_some()
}

/// The word and the rest of a token that [`join_terms`] made.
fn as_term(name: &str) -> Option<(&str, &str)> {
    name.split_once(' ').filter(|(word, _)| matches!(*word, "by" | "line" | "label" | "runs"))
}

impl Lowering<'_> {
    pub fn action(&mut self, syntax: &Syntax) -> Result<Action, Diagnostic> {
        if !syntax.names().iter().any(|(name, _)| as_term(name).is_some() || self.actions.contains_key(*name)) {
            return Ok(Action::Holds(self.condition(syntax, true)?));
        }
        Ok(match &syntax.form {
            Form::Name(name, selectors) if selectors.is_empty() => match as_term(name) {
                Some((word, what)) => self.term(word, what, syntax.span)?,
                None => self.defined(name, syntax.span)?,
            },
            Form::Not(operand) => self.action(operand)?.negated(),
            Form::Implies(left, right) => Action::Any(vec![self.action(left)?.negated(), self.action(right)?]),
            Form::Chain(first, rest) if [Infix::And, Infix::Or].iter().any(|op| rest.iter().all(|r| r.0 == *op)) => {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                let operands = operands.map(|operand| self.action(operand)).collect::<Result<_, _>>()?;
                if rest[0].0 == Infix::And { Action::All(operands) } else { Action::Any(operands) }
            }
            _ => {
                return Err(Diagnostic::error(
                    Code::Type,
                    syntax.span,
                    "Actions are joined by `!`, `&`, `|` and `->` only.",
                ));
            }
        })
    }

    /// A definition is copied at each use, so its size is limited.
    fn defined(&mut self, name: &str, span: Span) -> Result<Action, Diagnostic> {
        let (action, size) = self.actions[name].clone();
        self.spend(size, span)?;
        Ok(action)
    }

    fn term(&self, word: &str, what: &str, span: Span) -> Result<Action, Diagnostic> {
        let refuse = |message: String| Diagnostic::error(Code::UnknownName, span, message);
        let text = self.sources.text(FileId::MAIN);
        let starts = match word {
            "by" => return self.process(what, span),
            "line" => {
                let line = what.parse().ok().and_then(|line| line_span(text, line));
                return line
                    .map(Action::Within)
                    .ok_or_else(|| refuse(format!("The model has nothing on line {what}.")));
            }
            "label" => labelled(text, what),
            _ => statements(text, what),
        };
        if starts.is_empty() {
            let kind = if word == "label" { "label" } else { "statement" };
            return Err(refuse(format!("The model has no {kind} `{what}`.")));
        }
        Ok(Action::Any(
            starts.into_iter().map(|(from, to)| Action::Within(Span::new(FileId::MAIN, from, to))).collect(),
        ))
    }

    fn process(&self, name: &str, span: Span) -> Result<Action, Diagnostic> {
        let kind = name.split(['[', '(', ':']).next().unwrap_or(name);
        match self.processes.iter().any(|known| known == name || known == kind) {
            true => Ok(Action::By(name.into())),
            false if self.processes.is_empty() => {
                Err(Diagnostic::error(Code::Type, span, "This model has no processes."))
            }
            false => {
                let known = self.processes.iter().take(8).map(|known| format!("`{known}`")).collect::<Vec<_>>();
                let message = format!("`{name}` is not a process. The model has {}.", known.join(", "));
                Err(Diagnostic::error(Code::UnknownName, span, message))
            }
        }
    }
}

fn line_span(text: &str, line: usize) -> Option<Span> {
    let mut lines = lines::with_ends(text);
    let start = lines.by_ref().take(line.checked_sub(1)?).map(str::len).sum();
    let words = lines.next().filter(|words| !words.trim().is_empty())?;
    Some(Span::new(FileId::MAIN, start, start + words.len()))
}

/// The places at which `wanted` starts and is not the end of a longer name.
fn word_starts<'a>(text: &'a str, wanted: &'a str) -> impl Iterator<Item = usize> + 'a {
    let starts = text.match_indices(wanted).map(|(at, _)| at);
    starts.filter(|&at| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.'))
}

/// From each `name:` to the first character of the statement that it marks, past any `atomic {`.
fn labelled(text: &str, name: &str) -> Vec<(usize, usize)> {
    let marked = |at: usize| {
        let mut rest = text[at + name.len()..].trim_start().strip_prefix(':').filter(|r| !r.starts_with([':', '=']))?;
        while let Some(inner) = ["atomic", "d_step", "{"].iter().find_map(|open| rest.trim_start().strip_prefix(open)) {
            rest = inner;
        }
        Some((at, text.len() - rest.trim_start().len() + 1))
    };
    word_starts(text, name).filter_map(marked).collect()
}

/// The first character of each statement that reads as `wanted`, spaces aside.
fn statements(text: &str, wanted: &str) -> Vec<(usize, usize)> {
    let wanted = wanted.trim().trim_end_matches(';');
    let Some(first) = wanted.chars().next() else { return Vec::new() };
    let is_whole = |&at: &usize| {
        let mut letters = wanted.chars().filter(|letter| !letter.is_whitespace());
        let rest = letters.try_fold(&text[at..], |rest, letter| rest.trim_start().strip_prefix(letter));
        rest.map(|rest| rest.trim_start_matches([' ', '\t'])).is_some_and(|rest| {
            let ends = [";", "}", "->", ":", "\n", "\r", "/*", "//", "--", "fi", "od"];
            rest.is_empty() || ends.iter().any(|end| rest.starts_with(end))
        })
    };
    word_starts(text, &wanted[..first.len_utf8()]).filter(is_whole).map(|at| (at, at + 1)).collect()
}
