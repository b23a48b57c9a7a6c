//! Honest answers pass, and short cuts do not.

use serde_json::{Value, json};

const LAMP: &str = "-- @exercise: Light the lamp after each press.
-- @exercise lock: 4
MODULE main
VAR press : boolean; lit : boolean;
ASSIGN init(lit) := FALSE; next(lit) := FALSE;
SPEC AG (press -> AX lit)
";

fn mark(name: &str, source: &str, files: Value) -> Value {
    crate::api::ask(
        json!({"name": name, "source": source, "files": files}),
        json!({"topic": "exercise", "ask": "mark"}),
    )
}

#[test]
fn only_a_real_fix_passes() {
    let result = |from: &str, to: &str| {
        mark("lamp.smv", &LAMP.replace(from, to), json!({"lamp.original": LAMP}))["result"].clone()
    };
    assert_eq!(result("next(lit) := FALSE", "next(lit) := press"), "pass");
    assert_eq!(result("next(lit) := FALSE", "next(lit) := !press"), "fail");
    assert_eq!(result("ASSIGN", "ASSIGN press := FALSE;"), "hollow");
    assert_eq!(result("ASSIGN", "TRANS FALSE ASSIGN"), "hollow");
    assert_eq!(result("AX lit", "AX !lit"), "tampered");
    assert_eq!(result("lit : boolean;", "lit : boolean; x : boolean;"), "tampered");
    assert_eq!(result("ASSIGN", "FAIRNESS !press ASSIGN"), "tampered");
    assert_eq!(result("ASSIGN", "ASSIN"), "error");
}

#[test]
fn what_is_locked_cannot_be_hidden_or_given_another_meaning() {
    let smv = |text: String| mark("lamp.smv", &text, json!({"lamp.original": LAMP}))["result"].clone();
    assert_eq!(
        smv(LAMP.replace("SPEC AG (press -> AX lit", "DEFINE AXlit := TRUE; SPEC AG (press -> AXlit")),
        "tampered"
    );
    let hidden = LAMP.replace("VAR", "/--\nVAR").replace("ASSIGN", "--/\nVAR lit : boolean; press : boolean; ASSIGN");
    assert_eq!(smv(hidden), "tampered");

    let start = "#define N 2 // @exercise: Count to N.\nbyte n;\ninit {\nn = 1;\nassert(n == N)\n}\n";
    let result = |from, to| mark("m.pml", &start.replace(from, to), json!({"m.original": start}))["result"].clone();
    assert_eq!(result("n = 1;", "n  =  2;"), "pass");
    assert_eq!(result("n = 1;", "if :: false -> assert(false) :: else fi; n = 2;"), "pass");
    assert_eq!(result("assert(n == N)", "assert(true); if :: false -> assert(n == N) :: else fi"), "hollow");
    assert_eq!(result("N 2", "N 1"), "tampered");
    assert_eq!(result("byte n;", "#undef N\n#define N 1\nbyte n;"), "tampered");
}

#[test]
fn tasks_are_marked_as_check_decides_them() {
    let lock = include_str!("../../../../www/examples/lock.tasks");
    let exercise = format!("-- @exercise: Keep the lock.\n{lock}\nwithout locked;\n");
    let request = json!({"name": "lock.tasks", "source": exercise});
    let report = crate::api::ask(request, json!({"topic": "check", "ask": "report"}));
    assert_eq!(report["properties"][0]["verdict"], "holds");
    assert_eq!(mark("lock.tasks", &exercise, json!({}))["result"], "pass");
}

#[test]
fn the_brief_locks_the_authors_lines_and_the_properties() {
    let brief =
        crate::api::ask(json!({"name": "lamp.smv", "source": LAMP}), json!({"topic": "exercise", "ask": "brief"}));
    assert_eq!(brief, json!({"goal": "Light the lamp after each press.", "locked": [1, 2, 4, 6]}));
}

#[test]
fn a_formula_must_separate_the_good_models_from_the_bad() {
    let start = "-- @exercise good: g.kripke\n-- @exercise bad: b.kripke\nS = {s:p;q} R = {s:s}\n";
    let files =
        json!({"x.original": start, "g.kripke": "S = {a:p, b:q} R = {a:b, b:a}", "b.kripke": "S = {a:p} R = {a:a}"});
    let mark = |line: &str| mark("x.kripke", &format!("{start}{line}"), files.clone());
    assert_eq!(mark("SPEC AG (p -> AF q)")["result"], "pass");
    assert_eq!(mark("LTLSPEC G F q")["result"], "pass");
    assert!(mark("SPEC p")["reason"].as_str().unwrap().contains("holds in b.kripke"));
    assert!(mark("SPEC AG p")["reason"].as_str().unwrap().contains("a → b"));
    assert_eq!(mark("")["result"], "fail");
}

fn package_mark(name: &str, exercise: &str, answer: &str) -> Value {
    let request = json!({"name": name, "source": exercise, "answer": answer});
    crate::api::ask(request, json!({"topic": "exercise", "ask": "report"}))
}

/// Checks an answer's result, and that its reason has these words.
#[track_caller]
fn expect(name: &str, exercise: &str, answer: &str, result: &str, words: &str) -> Value {
    assert!(exercise != answer || result != "pass");
    let mark = package_mark(name, exercise, answer);
    assert!(mark["result"] == result && mark["reason"].as_str().unwrap().contains(words), "{mark:#}");
    mark
}

#[test]
fn no_vacuous_pass_counts_even_in_the_text_that_was_set() {
    let lamp = include_str!("../../../../www/examples/exercise-lamp.smv");
    let hollow = lamp.replace("next(lit) := lit;", "next(lit) := TRUE; press := TRUE;");
    expect("lamp.smv", lamp, &hollow, "hollow", "!press");
    assert_eq!(expect("lamp.smv", lamp, &lamp.replace(":= lit;", ":= press;"), "pass", "")["flags"], json!([]));
    expect("lamp.smv", &hollow, &hollow, "hollow", "vacuously");
}

const MUTEX: &str = "// @exercise: Keep the two apart.
bool wanted[2];
byte turn, critical;
#define apart (critical <= 1)
active [2] proctype P() {
  do
  :: !wanted[1 - _pid];
     wanted[_pid] = true;
     critical++;
     assert(apart);
     critical--;
     wanted[_pid] = false
  od
}
";
const ENTRY: &str = "!wanted[1 - _pid];\n     wanted[_pid] = true;";

#[test]
fn a_ghost_must_stay_and_a_macro_may_come() {
    let unguarded = MUTEX.replace(ENTRY, "wanted[_pid] = true;").replace("critical++;", "").replace("critical--;", "");
    expect("m.pml", MUTEX, &unguarded, "tampered", "`critical`");

    let peterson = "wanted[_pid] = true; turn = OTHER; !wanted[OTHER] || turn == _pid;";
    let honest = format!("#define OTHER (1 - _pid)\n{}", MUTEX.replace(ENTRY, peterson));
    assert_eq!(expect("m.pml", MUTEX, &honest, "pass", "")["flags"], json!([]));
    let renamed = MUTEX.replace("active", "#define critical turn\nactive");
    expect("m.pml", MUTEX, &renamed, "tampered", "#define critical");
}

const PHILOSOPHERS: &str = "// @exercise: Let nobody wait for ever.
bool fork[3];
active [3] proctype Philosopher() {
  byte first = _pid, second = (_pid + 1) % 3;
  do
  :: atomic { !fork[first] -> fork[first] = true };
     atomic { !fork[second] -> fork[second] = true };
     fork[second] = false; fork[first] = false
  od
}
";

#[test]
fn a_deadlock_is_not_mended_by_excusing_it_or_by_doing_nothing() {
    let labelled = PHILOSOPHERS.replace("     atomic", "end: atomic").replace("  do\n", "end0: do\n");
    expect("m.pml", PHILOSOPHERS, &labelled, "tampered", "label");
    let allow = |text: &str| format!("// @exercise allow: end labels\n{text}");
    expect("m.pml", &allow(PHILOSOPHERS), &allow(&labelled), "pass", "");

    let head = &PHILOSOPHERS[..PHILOSOPHERS.find("  byte").unwrap()];
    for body in ["skip }", "do :: skip od }"] {
        expect("m.pml", PHILOSOPHERS, &format!("{head}{body}"), "hollow", "`Philosopher` no longer does anything");
    }
    let ordered = PHILOSOPHERS
        .replace("first = _pid, second = (_pid + 1) % 3", "first = _pid % 2, second = (_pid == 0 -> 1 : 2)");
    expect("m.pml", PHILOSOPHERS, &ordered, "pass", "");
    let swapped = PHILOSOPHERS.replace("  do", "  if :: second == 0 -> second = first; first = 0 :: else fi;\n  do");
    expect("m.pml", PHILOSOPHERS, &swapped, "pass", "");
    let alone = PHILOSOPHERS.replace("  do", "  if :: _pid == 0 -> do").replace("  od", "  od :: else fi");
    expect("m.pml", PHILOSOPHERS, &alone, "hollow", "can no longer run");
}

#[test]
fn tasks_may_not_assume_their_property_or_lose_its_events() {
    let lock = include_str!("../../../../www/examples/lock.tasks");
    let honest = format!("-- @exercise: Never lock twice.\n{lock}");
    let exercise = honest.replace("locked := true;", "locked := false;");
    expect("m.tasks", &exercise, &exercise, "fail", "no_double_lock");
    expect("m.tasks", &exercise, &honest, "pass", "");
    let assumed = format!("{exercise}\nconstraint kind over lock, unlock never lock lock\n");
    expect("m.tasks", &exercise, &assumed, "tampered", "constraint");
    expect("m.tasks", &exercise, &exercise.replace("call Task2.lock;", "null;"), "hollow", "`Task2.lock`");
}

#[test]
fn hidden_checks_have_hints_and_points_and_are_not_in_the_learners_copy() {
    let secrets = "-- @exercise hidden: AG (!press -> AX !lit)\n-- @exercise hint: It stays lit.\n-- @exercise points: 2\n\
        -- @exercise run: lit; !lit; lit\n";
    let exercise = format!("{LAMP}{secrets}");
    let answer = |value: &str| LAMP.replace("next(lit) := FALSE", &format!("next(lit) := {value}"));
    let summary = |mark: Value| {
        let verdicts = Vec::from_iter(mark["properties"].as_array().unwrap().iter().map(|row| row["verdict"].clone()));
        json!([verdicts, mark["points"], mark["mostPoints"]])
    };
    let stuck = expect("m.smv", &exercise, &answer("press | lit"), "fail", "It stays lit.");
    assert_eq!(summary(stuck), json!([["holds", "fails", "fails"], 1.0, 4.0]));
    let right = expect("m.smv", &exercise, &answer("press"), "pass", "");
    assert_eq!(summary(right), json!([["holds", "holds", "holds"], 4.0, 4.0]));

    let copy = crate::api::ask(
        json!({"name": "m.smv", "source": exercise}),
        json!({"topic": "exercise", "ask": "learnersCopy"}),
    );
    assert_eq!(copy, format!("{LAMP}\n\n\n\n"));
    for end in ["\r", "\u{2028}"] {
        let exercise = format!("{LAMP}{}", secrets.replace('\n', end));
        let stuck = expect("m.smv", &exercise, &answer("press | lit"), "fail", "It stays lit.");
        assert_eq!(summary(stuck), json!([["holds", "fails", "fails"], 1.0, 4.0]));
        let ask = json!({"topic": "exercise", "ask": "learnersCopy"});
        assert_eq!(
            crate::api::ask(json!({"name": "m.smv", "source": exercise}), ask),
            LAMP.to_string() + &end.repeat(4)
        );
    }
    let misspelt = package_mark("m.smv", &exercise.replace("!lit)", "!lid)"), LAMP);
    assert!(misspelt["diagnostics"][0]["message"].as_str().unwrap().contains("Line 7 of the exercise: `lid`"));
}

#[test]
fn causes_show_only_where_the_author_allows_them() {
    let unset = LAMP.replace(" next(lit) := FALSE;", "");
    let count = |exercise: &str| {
        let request = json!({"name": "m.smv", "source": unset, "files": {"m.original": exercise}});
        crate::api::ask(request, json!({"topic": "patch", "ask": "causes"}))["causes"].as_array().unwrap().len()
    };
    assert_eq!(count(&unset), 0);
    assert_eq!(count(&format!("{unset}-- @exercise allow: causes\n")), 1);
}

#[test]
fn a_claim_and_a_locked_line_cannot_be_switched_off() {
    let exercise = "// @exercise: Stay low.\n// @exercise lock: 7\n#ifdef DEBUG\n#endif\nbyte n;\ninit {\nn = 2;\nskip }\n\
        never { do :: n == 2 -> break :: else od }\n";
    expect("m.pml", exercise, &exercise.replace("n == 2", "n == 3"), "tampered", "never claim");
    expect("m.pml", exercise, &exercise.replace("n = 2;", "// \\\nn = 2;"), "tampered", "Line 7");
    let moved = exercise.replace("#ifdef DEBUG\n#endif\n", "").replace("n = 2;", "#ifdef DEBUG\nn = 2;\n#endif");
    expect("m.pml", exercise, &moved, "tampered", "Line 7");
}

#[test]
fn a_hidden_check_neither_locks_its_line_nor_needs_its_atom_to_stay() {
    let exercise =
        "-- @exercise: Stay fine.\nS = {a:fine, b:error} -- @exercise hidden: AG !error\nR = {a:b, b:a}\nSPEC AG fine";
    expect("m.kripke", exercise, &exercise.replace("b:error", "b:fine"), "pass", "");
}
