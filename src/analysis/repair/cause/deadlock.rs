//! Processes that wait for each other in a circle. The remedies are one order of taking, a turn variable, and backing off.

use super::case::{Case, Waiter, quoted};
use super::release::undoing;
use super::tree::Site;
use super::{Cause, CauseKind};
use crate::repair::text::effects::{channel, may_block, meet, reads, within, writes};
use modelmend_core::model::outline::{Sort, StatementKind};
use modelmend_core::source::{Span, TextEdit, lines};

/// How many statements before a wait the taking or the flag that it goes with may be.
const FARTHEST: usize = 3;
/// How many of the places of waiting a sentence names.
const MOST_NAMED: usize = 3;

pub fn circular_waits(case: &Case) -> Vec<Cause> {
    let depends = |waiter: &Waiter, other: &Waiter| {
        let is_transfer = channel(&waiter.sites[0]).is_some();
        let its_writes: Vec<&str> = other.sites[0].body().statements.iter().flat_map(writes).collect();
        let its_transfers = within(&other.sites[0].body().statements).into_iter().any(|it| channel(it).is_some());
        waiter.process != other.process && (is_transfer && its_transfers || meet(&awaited(case, waiter), &its_writes))
    };
    let circle: Vec<&Waiter> = case.blocked().filter(|it| case.blocked().any(|other| depends(it, other))).collect();
    if circle.len() < 2 {
        return Vec::new();
    }
    let place = |waiter: &Waiter| waiter.sites[0].whole().span;
    let mut waits: Vec<String> = Vec::new();
    for together in circle.chunk_by(|a, b| place(a) == place(b)).take(MOST_NAMED) {
        let names = quoted(together.iter().map(|waiter| &*waiter.process));
        waits.push(format!("{names} at `{}` on {}", case.brief(place(together[0])), case.line(place(together[0]))));
    }
    let message = format!("The processes wait for each other in a circle: {}.", waits.join(", and "));
    let mut spans: Vec<Span> = circle.iter().map(|waiter| waiter.sites[0].whole().span).collect();
    spans.dedup();
    let holds_something = |waiter: &&Waiter| held(waiter).is_some() || raised_flag(case, waiter, &circle).is_some();
    let is_on_variables = circle.iter().all(|waiter| channel(&waiter.sites[0]).is_none());
    let is_evident = is_on_variables && circle.iter().all(holds_something);
    let mut cause = Cause::suspected(CauseKind::CircularWait, spans, message).evident_if(is_evident);
    // The later process is likelier to have been written without a look at the other.
    for waiter in circle.iter().rev() {
        let has_twin = circle.iter().any(|other| {
            other.process != waiter.process
                && other.sites[0].span == waiter.sites[0].span
                && std::ptr::eq(other.sites[0].body(), waiter.sites[0].body())
        });
        cause = reorder(case, waiter, has_twin, cause);
    }
    if let [first, second] = circle[..]
        && let (Some(first_flag), Some(second_flag)) =
            (raised_flag(case, first, &circle), raised_flag(case, second, &circle))
    {
        let mut entries = vec![(first_flag, first.sites[0]), (second_flag, second.sites[0])];
        entries.dedup_by_key(|(_, wait)| wait.span);
        cause = back_off(case, &entries, take_turns(case, &entries, cause));
    }
    vec![cause]
}

fn awaited<'a>(case: &Case<'a>, waiter: &Waiter<'a>) -> Vec<&'a str> {
    waiter.sites.iter().flat_map(|&site| case.shared_reads(site)).collect()
}

/// What a process took just before, and the statement of the same list at which it now waits.
fn held<'a>(waiter: &Waiter<'a>) -> Option<(Site<'a>, Site<'a>)> {
    waiter.sites[0].wrappers().find_map(|wait| Some((wait.earlier().take(FARTHEST).find(|it| may_block(it))?, wait)))
}

/// The statement just before a plain wait by which a process keeps another of the circle waiting.
fn raised_flag<'a>(case: &Case<'a>, waiter: &Waiter<'a>, circle: &[&Waiter<'a>]) -> Option<Site<'a>> {
    let [wait] = waiter.sites[..] else { return None };
    if !matches!(wait.kind, StatementKind::Condition(_)) {
        return None;
    }
    let others = circle.iter().filter(|other| other.process != waiter.process);
    let names: Vec<&str> = others.flat_map(|other| awaited(case, other)).collect();
    wait.earlier().take(FARTHEST).find(|site| !may_block(site) && meet(&writes(site), &names))
}

/// A taking: one statement, or a test and the write that follows it.
fn taking(site: Site) -> Span {
    let is_test = matches!(site.kind, StatementKind::Condition(_));
    match site.next() {
        Some(next) if is_test && !may_block(&next) && meet(&writes(&next), &reads(&site)) => site.span.to(next.span),
        _ => site.span,
    }
}

fn reorder(case: &Case, waiter: &Waiter, has_twin: bool, mut cause: Cause) -> Cause {
    let wait = waiter.sites[0].whole();
    let mut pairs = Vec::from_iter(held(waiter));
    if channel(&wait).is_some() {
        pairs.extend(wait.later().take(FARTHEST).filter(|later| channel(later).is_some()).map(|later| (wait, later)));
    }
    for (first, second) in pairs {
        let spans = [taking(first), taking(second)];
        let [one, other] = spans.map(|span| case.quote(span));
        let words = format!("swap `{}` and `{}`", case.brief(spans[0]), case.brief(spans[1]));
        cause = cause.with(words, case.layout.exchange(spans[0], spans[1]));
        if !has_twin {
            continue;
        }
        // An `else` would also yield to the options of any loop that this `if` begins.
        for [test, opposite] in tie_breakers(case, waiter, first, second) {
            let free_order = first.selection().filter(|it| !it.is_loop() && it.options().len() == 2);
            if let Some(selection) = free_order {
                let guards =
                    selection.options().iter().filter_map(|(_, option)| option.first()).zip([&test, &opposite]);
                let edits = guards.map(|(it, guard)| TextEdit::new(it.span.before(), format!("{guard} -> "))).collect();
                cause = cause.with(format!("take the first order when `{test}`, and the second otherwise"), edits);
            } else if first.later().find(|site| !spans[0].contains(site.span)) == Some(second) {
                let gap = case.layout.line_break(first.span);
                let text = format!("if{gap}:: {test} -> {one}; {other}{gap}:: {opposite} -> {other}; {one}{gap}fi");
                let words = format!("take the two in the other order unless `{test}`");
                cause = cause.with(words, vec![TextEdit::new(spans[0].to(spans[1]), text)]);
            }
        }
    }
    cause
}

/// Conditions that set one of several like processes apart, best first, each with its opposite.
fn tie_breakers(case: &Case, waiter: &Waiter, first: Site, second: Site) -> Vec<[String; 2]> {
    let body = first.body();
    let is_number = |name: &str| {
        body.declared
            .iter()
            .any(|it| it.name == name && it.is_local && !it.is_array && matches!(it.sort, Sort::Number(_)))
    };
    let own_index = |own: Site, other: Site| {
        let theirs = reads(other.statement());
        reads(own.statement()).into_iter().find(|name| is_number(name) && !theirs.contains(name)).map(String::from)
    };
    let unless = |name: &str, value: &str| [format!("{name} != {value}"), format!("{name} == {value}")];
    let mut tests = Vec::new();
    if let (Some(a), Some(b)) = (own_index(first, second), own_index(second, first)) {
        tests.push([format!("{a} < {b}"), format!("{a} >= {b}")]);
    }
    if let Some(parameter) = body.parameters.iter().find(|name| is_number(name)) {
        tests.extend(["0", "1"].map(|value| unless(parameter, value)));
    }
    let like = case.blocked().find(|other| std::ptr::eq(other.sites[0].body(), body)).unwrap_or(waiter);
    if let Some((_, pid)) = like.process.split_once('[') {
        tests.push(unless("_pid", pid.trim_end_matches(']')));
    }
    tests
}

/// Peterson's remedy: of two that have raised their flags, the later one waits.
fn take_turns(case: &Case, entries: &[(Site, Site)], cause: Cause) -> Cause {
    let Some(flag) = writes(&entries[0].0).into_iter().find_map(|name| case.outline.declaration(name)) else {
        return cause;
    };
    let name = if case.outline.declaration("last").is_some() { "last_to_ask" } else { "last" };
    let rest = &case.version.sources.text(flag.span.file)[flag.span.end as usize..];
    let end = flag.span.end as usize + lines::first(rest).len();
    let declaration = format!("{}byte {name};", case.layout.newline(flag.span));
    let mut edits = vec![TextEdit::new(Span::new(flag.span.file, end, end), declaration)];
    for (_, wait) in entries {
        edits.push(case.layout.statement_before(wait.span, &format!("{name} = _pid")));
        edits.push(TextEdit::new(wait.span.after(), format!(" || {name} != _pid")));
    }
    cause.with(format!("add a turn variable, `{name}`, so that only the last to ask waits"), edits)
}

fn back_off(case: &Case, entries: &[(Site, Site)], cause: Cause) -> Cause {
    let retry = |(flag, wait): &(Site, Site)| {
        let gap = case.layout.line_break(wait.span);
        let lower = undoing(case, flag)?;
        let raise = case.quote(flag.span);
        let text = format!("do{gap}:: {} -> break{gap}:: else -> {lower}; {raise}{gap}od", case.quote(wait.span));
        Some(TextEdit::new(wait.span, text))
    };
    match entries.iter().map(retry).collect() {
        Some(edits) => cause.with("lower the flag and try again, in place of waiting".into(), edits),
        None => cause,
    }
}
