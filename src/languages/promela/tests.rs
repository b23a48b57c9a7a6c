//! What is said of a text as it loads. tests/models/promela has what models mean.

use crate::Settings;
use modelmend_core::source::{Code, Sources};

/// The text at each `not-portable` warning.
fn objections(text: &str) -> Vec<&str> {
    let loaded = crate::load(&Sources::new("m.pml", text), &Settings::default());
    let warnings = loaded.unwrap_or_else(|errors| panic!("{errors:?}\n{text}")).warnings;
    warnings.iter().filter(|it| it.code == Code::NotPortable).map(|it| &text[it.span.range()]).collect()
}

const GLOBALS: &str = "typedef T { byte next; byte v[2] }; T t; byte x, a[2]; chan c = [1] of { byte, byte };\n";

#[test]
fn what_spin_refuses_gets_a_warning_at_its_place() {
    let cases = [
        ("init { !empty(c) }", "empty(c)"),
        ("init { skip } ltl { <> nempty(c) }", "nempty(c)"),
        ("init { skip } ltl { <> (t.next == 1) }", "next"),
        ("init { skip } ltl { X x }", "X"),
        ("init { skip } ltl p { x } ltl p { x }", "p"),
        ("inline f(v) { v[0] = 1 } init { f(a) }", "f(a)"),
        ("inline f(x, y) { x = y } init { f(a[0], x) }", "f(a[0], x)"),
        ("inline f(next) { next = 1 } init { f(t.next) }", "f(t.next)"),
        ("inline f(a) { a = 1 } init { f(x) }", "f"),
        ("inline f() { skip } inline f() { skip } init { f() }", "f"),
        ("init { byte y = 1, z = y + 1 }", "y"),
        ("byte b[2] = { 1, -1 }; init { skip }", "-1"),
        ("byte b[1 << 2]; init { skip }", "1 << 2"),
        ("hidden bool b; init { skip }", "b"),
        ("init { a[a[0]]++ }", "a[a[0]]"),
        ("init { c = 0 }", "0"),
        ("init { x = c + 1 }", "c + 1"),
        ("mtype:f = { p }; mtype = { q }; init { mtype:f m; m = q }", "q"),
        ("init { printm(x + 1) }", "x + 1"),
        ("init { c?x, x }", "x"),
        ("init { for (x in c) { skip } }", "x in c"),
        ("init { for (x : 3 .. 1) { skip } }", "3 .. 1"),
        ("init { select (t.next : 1 .. 2) }", "t.next"),
        ("active proctype P(byte n) provided (n > 0) { skip }", "n"),
        ("active proctype P() { l: skip } init { d_step { P@l } }", "P@l"),
        ("active proctype P() { bit y; skip } init { d_step { P[0]:y } }", "P[0]:y"),
        ("init { P@l } active proctype P() { l: skip }", "P"),
        ("never { y } bit y; init { skip }", "y"),
        ("init { x: skip }", "x"),
        ("chan d[2] = [1] of { bit }; init { xr d[1]; d[1]?_ }", "d[1]"),
        ("active proctype P() { xs c; skip } init { xs c; skip }", "c"),
        ("typedef U { unsigned u : 2 }; chan d = [1] of { U }; init { skip }", "U"),
        ("typedef U { T t[1] }; typedef V { U u }; chan d = [1] of { V }; init { skip }", "V"),
        ("init { printf(\"%3d\", x) }", "printf(\"%3d\", x)"),
        ("init { printf(\"%d%%%d\", x) }", "printf(\"%d%%%d\", x)"),
        ("init { do :: break od; d_step { x++ } }", "d_step { x++ }"),
        ("init { x ≤ 1 ∧ x ≠ 0 }", "≤"),
        ("byte größe; init { größe++ }", "größe"),
    ];
    for (text, culprit) in cases {
        assert_eq!(objections(&format!("{GLOBALS}{text}")), [culprit], "{text}");
    }
}

#[test]
fn its_nearest_relatives_that_spin_takes_get_none() {
    let text =
        "byte n = 2; byte b[n], d[(2 + 1) * 2] = { 1, 2 }; chan records = [1] of { T }; typedef U { chan c }; U u;
        inline f(x, y) { x = y; y = t.v[0] }
        active proctype P(byte own) provided (x > 0 && nfull(c) && _pid == 0) {
          byte y = x, z = n; xs records;
          l: x = empty(c); assert(empty(c) || (x && nfull(c))); x = a[a[0]]; a[a[x] + 1] = 1; x = c; u.c = 0;
          c?[x, x]; c?a[0], a[1]; f(x, a[1]); m: { x++ } unless { x }; printf(\"größe\");
          for (t in records) { skip }; for (x in t.v) { P@l }
        }
        init { xr records; skip }
        ltl { [] (len(c) == 0 || late) } bit late;";
    assert_eq!(objections(&format!("{GLOBALS}{text}")), [""; 0]);
}
