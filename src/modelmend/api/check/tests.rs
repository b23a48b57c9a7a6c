//! The report and the truth asks, as the page sees them.

use crate::api::ask;
use serde_json::{Value, json};

const LOOPS: &str = "S = {s0:p, s1, s2:p}\nR = {s0:s0;s1, s1:s2, s2:s2}\n";

fn command(name: &str, source: &str, mut command: Value) -> Value {
    command["topic"] = "check".into();
    ask(json!({"name": name, "source": source}), command)
}

fn property(source: &str) -> Value {
    command("m.kripke", source, json!({"ask": "report"}))["properties"][0].take()
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn a_counterexample_has_its_loop_its_branch_and_what_each_node_refutes() {
    let property = property(&format!("{LOOPS}SPEC AF AG p"));
    let evidence = &property["counterexample"];
    assert_eq!(column(&property["formula"], "symbol"), json!(["AF", "AG", "p"]));
    assert_eq!(column(&evidence["states"], "name"), json!(["s0", "s1"]));
    assert_eq!(column(&evidence["states"], "refutes"), json!([[0, 1], [2]]));
    assert_eq!(column(&evidence["edges"], "closesLoop"), json!([true, false]));
    assert_eq!(evidence["why"], "In s0, a run can loop for ever while `AG p` stays false.");
}

#[test]
fn an_existential_property_says_where_it_fails_or_shows_its_witness() {
    let failed = property(&format!("{LOOPS}SPEC AG EF !p"));
    assert_eq!(
        failed["counterexample"]["why"],
        "In s2, `EF !p` is false, because no other state can be reached from there."
    );
    let held = property(&format!("{LOOPS}SPEC EF (!p & EX p)"));
    assert_eq!(column(&held["witness"]["states"], "name"), json!(["s0", "s1", "s2"]));
}

#[test]
fn a_vacuous_pass_points_at_what_never_mattered() {
    let source = "S = {a, b:p;q}\nR = {a:a}\nSPEC AG (p -> AF q)";
    let span = &property(source)["caveats"][0]["span"];
    assert_eq!(&source[span["from"].as_u64().unwrap() as usize..span["to"].as_u64().unwrap() as usize], "AF q");
}

#[test]
fn subformulas_have_a_truth_in_states_and_along_runs() {
    let source = format!("{LOOPS}SPEC AF AG p\nLTLSPEC F !p\nSPEC EF (!p & EX p)");
    let report = command("m.kripke", &source, json!({"ask": "report"}));
    let states = column(&report["properties"][2]["witness"]["states"], "key");
    let truth = |property, part| {
        command("m.kripke", &source, json!({"ask": "truth", "property": property, "part": part, "states": states}))
    };
    assert_eq!(truth(0, 1), json!(["false", "false", "true"]));
    assert_eq!(truth(0, 2), json!(["true", "false", "true"]));
    assert_eq!(truth(1, 0), json!(["some", "true", "false"]));
    let along = |loop_to: Option<usize>| {
        let ask = json!({"ask": "along", "property": 1, "states": [states[0]], "steps": [], "loopTo": loop_to});
        command("m.kripke", &source, ask)
    };
    assert_eq!(along(None), json!([["unknown", "false", "true"]]));
    assert_eq!(along(Some(0)), json!([["false", "false", "true"]]));
}

#[test]
fn an_input_has_the_truth_of_the_step_that_the_run_took() {
    let source = "MODULE main IVAR i : boolean; VAR n : 0..1; ASSIGN init(n) := 0; next(n) := 1; LTLSPEC i";
    let simulate = |command: Value| ask(json!({"name": "m.smv", "source": source}), command);
    let start = &simulate(json!({"topic": "simulate", "ask": "options", "seed": 0}))["enabled"][0]["state"]["key"];
    for truth in [false, true] {
        let from = json!({"state": start, "depth": 0});
        let path = json!([{"settings": {"i": truth}}]);
        let next = &simulate(json!({"topic": "simulate", "ask": "follow", "seed": 0, "from": from, "path": path}))[0];
        let states = json!([start, next["state"]["key"]]);
        let along = json!({"ask": "along", "property": 0, "states": states, "steps": [next["step"]["key"]]});
        assert_eq!(command("m.smv", source, along)[0][0], truth.to_string());
    }
}

fn smv_report(source: &str) -> Value {
    ask(json!({"name": "m.smv", "source": source, "maxSeconds": 600}), json!({"topic": "check", "ask": "report"}))
}

#[test]
fn an_assignment_out_of_range_is_one_error_with_the_way_there() {
    let report = smv_report("MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := x + 1; SPEC AG x < 4");
    assert_eq!(report["diagnostics"].as_array().unwrap().len(), 1);
    assert_eq!(report["diagnostics"][0]["message"], "This gives `x` the value 4, which is outside its type 0..3.");
    assert_eq!(report["fault"]["states"].as_array().unwrap().len(), 4);
    assert_eq!(report["properties"][0]["verdict"], "unknown");
}

#[test]
fn a_flat_formula_of_20_000_terms_is_checked() {
    let terms = Vec::from_iter((0..20_000).map(|at| format!("x != {}", at + 3))).join(" & ");
    let source = format!("MODULE main VAR x : 0..3; INVARSPEC {terms}\nINVARSPEC {terms} | x = 3");
    let properties = &smv_report(&source)["properties"];
    assert_eq!([&properties[0]["verdict"], &properties[1]["verdict"]], ["fails", "holds"]);
}
