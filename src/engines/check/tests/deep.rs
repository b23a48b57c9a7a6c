//! The searches for deep counterexamples, against listing.

use super::*;
use crate::check::{Descent, Pace, Task, by_depth_first, by_hunting};
use crate::decide;
use modelmend_core::source::Sources;
use modelmend_languages::{Settings, load};

/// What one of the searches posts when it runs alone. With no descent, it is the hunt.
fn alone(problem: &Problem, descent: Option<Descent>, most_states: usize) -> Vec<crate::check::Finding> {
    let options = Options { caveats: true, ..Options::default() };
    let board = Board::new(problem, &options);
    let pace = Pace::default();
    pace.note_listed(usize::MAX, 0);
    pace.note_end();
    let task = Task { problem, options: &options, board: &board, pace: &pace };
    let budget = Budget::unlimited().narrowed(f64::INFINITY, most_states);
    match descent {
        Some(descent) => finish(by_depth_first(task, descent, &budget)),
        None => finish(by_hunting(task, &budget)),
    };
    board.into_findings()
}

fn promela(source: &str, weak_fairness: bool) -> Problem {
    load(&Sources::new("m.pml", source), &Settings { weak_fairness, ..Settings::default() }).unwrap().problem
}

#[test]
fn depth_first_search_finds_every_failure_and_no_false_pass() {
    let mut passes = 0;
    for seed in seeds(150) {
        let random = &mut Rng::with_seed(seed);
        let toy = Toy::random(random, 7);
        let problem = toy.problem([
            Goal::Ltl(formula(random, 3, false)),
            Goal::Ltl(formula(random, 2, false)),
            Goal::Invariant(condition(random)),
            Goal::NoDeadlock { valid_end: Some(Atom::State(0)) },
            Goal::NoCycle { within: condition(random), through: condition(random), stutters: random.bool() },
        ]);
        let listed = finish(decide(&problem, &Options::default(), &Budget::unlimited()));
        let descent = if seed % 2 == 0 { Descent::Systematic } else { Descent::Random };
        for (found, listed) in alone(&problem, Some(descent), usize::MAX).iter().zip(&listed.findings) {
            let is_unproved = found.verdict == Verdict::Unknown && listed.verdict == Verdict::Holds;
            assert!(found.verdict == listed.verdict || is_unproved, "seed {seed}");
            found.evidence.iter().for_each(|evidence| toy.assert_well_formed(evidence, true));
            passes += usize::from(found.verdict == Verdict::Holds);
        }
    }
    assert!(passes > 10, "{passes} passes");
}

const COUNTERS: &str = "byte a[5]; active [5] proctype P() { do :: a[_pid] = (a[_pid] + 1) % 40 od }";

fn length(finding: &crate::check::Finding) -> Option<usize> {
    finding.evidence.as_ref().map(|evidence| evidence.edges.len())
}

#[test]
fn the_automaton_leads_the_search_to_a_long_lasso_or_ends_it() {
    let problem = promela(&format!("{COUNTERS} ltl f {{ <> (a[4] == 1) }} ltl g {{ a[0] == 0 }}"), false);
    let findings = alone(&problem, Some(Descent::Systematic), 16_000);
    assert_eq!([findings[2].verdict, findings[3].verdict], [Verdict::Fails, Verdict::Holds]);
    assert_eq!(length(&findings[2]), Some(40));
}

#[test]
fn under_weak_fairness_the_search_finds_a_loop_in_which_all_move() {
    let problem = promela(&format!("{COUNTERS} ltl f {{ <> (a[0] == 40) }}"), true);
    assert_eq!(length(&alone(&problem, Some(Descent::Systematic), 16_000)[2]), Some(200));
}

#[test]
fn what_a_dive_or_a_hunt_finds_loses_the_steps_that_play_no_part() {
    let problem = promela(&format!("{COUNTERS} ltl f {{ [] (a[2] < 30) }}"), false);
    for descent in [Some(Descent::Random), None] {
        assert_eq!(length(&alone(&problem, descent, 32_000)[2]), Some(30));
    }
}

#[test]
fn a_bounded_look_finds_just_what_lies_within_its_depth() {
    let source =
        "byte x; active proctype P() { x++; x++; assert(x == 0); false } ltl f { [] (x < 2) } ltl g { X (x == 0) }";
    let problem = promela(source, false);
    for (depth, failing) in [(0, vec![]), (1, vec![3]), (2, vec![2, 3]), (3, vec![0, 1, 2, 3])] {
        let outcome =
            finish(decide(&problem, &Options { max_depth: Some(depth), ..Options::default() }, &Budget::unlimited()));
        for (property, finding) in outcome.findings.iter().enumerate() {
            let expected =
                if failing.contains(&property) { (Verdict::Fails, None) } else { (Verdict::Unknown, Some(depth)) };
            assert_eq!((finding.verdict, finding.safe_depth), expected, "property {property} at depth {depth}");
        }
        assert_eq!(outcome.stopped, None);
    }
}

#[test]
fn further_counterexamples_fail_in_other_places() {
    let others = |source, property: usize| {
        let options = Options { counterexamples: 5, ..Options::default() };
        finish(decide(&promela(source, false), &options, &Budget::unlimited())).findings.remove(property).others.len()
    };
    assert_eq!(others("active [2] proctype P() { byte x; select (x : 5 .. 7); assert(x < 5); assert(x < 7) }", 0), 1);
    assert_eq!(others("active proctype P() { if :: skip; false :: skip; 0 :: skip; end: 0 fi }", 1), 1);
    assert_eq!(others("byte x; active proctype P() { if :: x = 1 :: x = 2 :: x = 3 fi; x++ } ltl { [] !x }", 2), 2);
    assert_eq!(
        others(
            "byte x; active proctype P() { if :: skip; do :: x = 0 od :: skip; do :: x = 0 * x od fi } ltl { <> x }",
            2
        ),
        1
    );
}

#[test]
fn a_run_too_long_for_the_memory_keeps_its_verdict_and_its_end() {
    let problem =
        promela("byte a[9000]; active proctype P() { short i; for (i : 0 .. 199) { a[i] = 1 }; assert(!a[0]) }", false);
    let outcome = finish(decide(&problem, &Options::default(), &Budget::new(f64::INFINITY, usize::MAX, 8 << 20)));
    let run = outcome.findings[0].evidence.as_ref().unwrap();
    assert_eq!(run.omitted + run.edges.len(), 603);
    assert!(run.omitted > 0 && run.why.starts_with("Step 603 fails."), "{}", run.why);
}
