//! Whether a learner has kept what was locked. Texts are compared as tokens, so that spacing may change, and a line
//! that is now inside a comment counts as gone.

use super::{Exercise, Text};
use modelmend_core::logic::{Goal, Property};
use modelmend_core::sort::Order;
use modelmend_core::source::lex::{Kind, Lexicon, lex, lex_as_c};
use modelmend_core::source::{FileId, Sources, Span, lines};
use modelmend_languages::Abilities;
use std::rc::Rc;

type Words = Vec<Rc<str>>;

/// A line that has tokens.
struct Line {
    start: usize,
    words: Words,
    /// The `#if`, `#elif` and `#else` lines under which it stands.
    conditions: Vec<Words>,
}

fn lines(text: &str, language: Abilities) -> Vec<Line> {
    let Abilities { line_comments, block_comments, .. } = language;
    let lexicon = Lexicon { symbols: &[], aliases: &[], line_comments, block_comments, name_extras: "" };
    let tokens = match language.has_directives {
        true => lex_as_c(text, FileId::MAIN, &lexicon, &mut Vec::new()),
        false => lex(text, FileId::MAIN, &lexicon),
    };
    // What cannot be read has no lines, so each of its locks counts as broken.
    let tokens = tokens.unwrap_or_default();
    let mut lines = Vec::new();
    let mut conditions: Vec<Words> = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.starts_line).filter(|line| line[0].kind != Kind::End) {
        let words: Words = line.iter().map(|token| token.text.clone()).collect();
        lines.push(Line { start: line[0].span.start as usize, words: words.clone(), conditions: conditions.clone() });
        match (&*words[0], words.get(1).map(|word| &**word), conditions.last_mut()) {
            ("#", Some("if" | "ifdef" | "ifndef"), _) => conditions.push(words),
            ("#", Some("elif" | "else"), Some(open)) => open.extend(words),
            ("#", Some("endif"), _) => _ = conditions.pop(),
            _ => {}
        }
    }
    lines
}

pub fn words(text: &str, language: Abilities) -> Words {
    lines(text, language).into_iter().flat_map(|line| line.words).collect()
}

/// What a property says. The text of a claim is only a description of it, so that is read up to its closing brace.
pub fn spelling(property: &Property, sources: &Sources, language: Abilities) -> Words {
    if property.kind != "never" {
        return words(&property.text, language);
    }
    let mut claim = Words::new();
    let mut depth = 0;
    for word in words(&sources.text(property.span.file)[property.span.start as usize..], language) {
        depth += i32::from(&*word == "{") - i32::from(&*word == "}");
        if depth == 0 && &*word == "}" {
            break;
        }
        claim.push(word);
    }
    claim
}

/// How the learner's text breaks the locks of the author's, if it does.
pub fn broken(exercise: &Exercise, answer: &Sources) -> Option<String> {
    let original = &exercise.original.sources;
    let text = original.text(FileId::MAIN);
    let language = exercise.language();
    let before = lines(text, language);
    let after = lines(answer.text(FileId::MAIN), language);
    let number = |line: &Line| original.line(Span::new(FileId::MAIN, line.start, line.start));
    let locked: Vec<&Line> = before.iter().filter(|line| exercise.brief.locked.contains(&number(line))).collect();
    let mut rest = after.iter();
    if let Some(line) = locked
        .iter()
        .find(|wanted| !rest.any(|line| line.words == wanted.words && line.conditions == wanted.conditions))
    {
        let quote = lines::first(&text[line.start..]).trim();
        return Some(format!("Line {} of the exercise is locked, and has been changed: `{quote}`.", number(line)));
    }
    if !language.has_directives {
        return None;
    }
    let fixed = fixed_parts(exercise).into_iter().flat_map(|span| words(original.slice(span), language));
    let claims = exercise.original.loaded.problem.properties.iter().filter(|property| property.kind == "never");
    let fixed = fixed.chain(claims.flat_map(|claim| spelling(claim, original, language)));
    let guarded = locked.iter().flat_map(|line| line.words.iter().cloned()).chain(fixed).collect();
    changed_meaning(&before, &after, guarded, !locked.is_empty())
}

/// A learner may have macros of their own. But a directive could also switch a locked line off, or give a word of a
/// property another meaning.
fn changed_meaning(before: &[Line], after: &[Line], mut guarded: Words, has_locks: bool) -> Option<String> {
    let directives = |lines: &[Line]| -> Vec<Words> {
        lines.iter().filter(|line| &*line.words[0] == "#").map(|line| line.words[1..].to_vec()).collect()
    };
    let mut old = directives(before);
    // What a guarded macro stands for is guarded too.
    let mut unseen = old.clone();
    while let Some(at) = unseen.iter().position(|words| words.get(1).is_some_and(|name| guarded.contains(name))) {
        guarded.extend(unseen.swap_remove(at).into_iter().skip(2));
    }
    let is_harmless = |words: &Words| match (words.first().map(|word| &**word), words.get(1)) {
        (Some("define" | "undef"), Some(name)) => !guarded.contains(name),
        (Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif"), _) => !has_locks,
        _ => false,
    };
    let heading = |words: &Words| words.iter().take(2).map(|word| &**word).collect::<Vec<_>>().join(" ");
    for words in directives(after) {
        match old.iter().position(|other| heading(other) == heading(&words)) {
            Some(at) => _ = old.remove(at),
            None if is_harmless(&words) => {}
            None => return Some(format!("`#{}` could change the meaning of what is locked.", heading(&words))),
        }
    }
    let gone = old.iter().find(|words| !is_harmless(words))?;
    Some(format!("`#{}` has been removed, and what is locked depends on it.", heading(gone)))
}

/// What a text assumes instead of showing: its fairness, and the constraints of its tasks.
pub fn assumptions(text: &Text) -> Vec<Span> {
    let conditions = text.loaded.problem.fairness.conditions().map(|condition| condition.span);
    let rules = text.loaded.program.iter().flat_map(|program| &program.rules).map(|rule| rule.span);
    let mut spans: Vec<Span> = conditions.chain(rules).collect();
    spans.order();
    spans.dedup();
    spans
}

/// The properties, assertions and assumptions that a learner may not change.
pub fn fixed_parts(exercise: &Exercise) -> Vec<Span> {
    let original = &exercise.original;
    let is_written = |goal: &Goal| matches!(goal, Goal::Ctl(_) | Goal::Ltl(_) | Goal::Invariant(_) | Goal::Never(_));
    let written = original.loaded.problem.properties.iter().filter(|property| is_written(&property.goal));
    let mut spans: Vec<Span> = written.map(|property| property.span).collect();
    spans.extend(exercise.language().outline(&original.sources).assertions);
    if !exercise.brief.allowed.assumptions {
        spans.extend(assumptions(original));
    }
    spans
}

/// Whether it is in the main file and no statement shares a line with it, so that its lines can be made read-only.
pub fn fills_its_lines(sources: &Sources, span: Span) -> bool {
    let text = sources.text(span.file);
    let before = lines::last(&text[..span.start as usize]);
    let after = lines::first(&text[span.end as usize..]).trim_start_matches([' ', '\t', ';', '}']);
    span.file == FileId::MAIN
        && !before.contains([';', '=', '>'])
        && (after.is_empty() || after.starts_with(['-', '/']))
}
