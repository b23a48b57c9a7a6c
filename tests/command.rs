//! The `modelmend` command, run as a user runs it.

use std::path::{Path, PathBuf};
use std::process::Command;

const HOLDS: &str = "S = {a:p, b:p}\nR = {a:b, b:a}\nSPEC AG p\n";
const FAILS: &str = "S = {a:p, b}\nR = {a:b, b:a}\nSPEC AG p\n";
const LAMP: &str = "-- @exercise: Light the lamp.\r\nMODULE main\r\nVAR press : boolean; lit : boolean;\r\n\
    ASSIGN next(lit) := !press; -- wired\r\nSPEC AG (press <-> AX lit)\r\n";

fn folder(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_dir_all(&folder);
    for (name, bytes) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), bytes).unwrap();
    }
    folder
}

/// The exit status, the output and the errors.
fn run(folder: &Path, arguments: &str) -> (i32, String, String) {
    let done =
        Command::new(env!("CARGO_BIN_EXE_modelmend")).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn the_exit_status_tells_the_worst_outcome() {
    let here = folder(
        "status",
        &[("ok.kripke", HOLDS.as_bytes()), ("no.kripke", FAILS.as_bytes()), ("bad.kripke", b"S = {a\nR")],
    );
    assert_eq!(run(&here, "check ok.kripke").0, 0);
    assert_eq!(run(&here, "check ok.kripke no.kripke").0, 1);
    assert_eq!(run(&here, "check no.kripke bad.kripke").0, 2);
    assert_eq!(run(&here, "check missing.smv").0, 2);
    assert_eq!(run(&here, "check ok.kripke --store none").0, 2);
    let (status, output, _) = run(&here, "check ok.kripke --max-states 1");
    assert!(status == 3 && output.contains("not finished"), "{output}");
    assert!(run(&here, "check no.kripke").1.contains("b {}"));
    assert!(run(&here, "check bad.kripke").2.contains("bad.kripke:2:1"));
}

#[test]
fn run_prints_what_the_model_prints_and_says_what_cut_it_short() {
    let source = "init { int i; for (i : 1 .. N) { printf(\"%d%c\\n\", 6 / (4 - i), 27) }; assert(N < 3) }";
    let here = folder("run", &[("m.prom", source.as_bytes()), ("no.kripke", FAILS.as_bytes())]);
    assert_eq!(run(&here, "run m.prom -DN=2"), (0, "2 \n3 \n".into(), String::new()));
    let (status, output, errors) = run(&here, "run m.prom -D N=3 --seed 4");
    assert!(status == 1 && output == "2 \n3 \n6 \n" && errors.contains("is violated"), "{errors}");
    let (status, output, errors) = run(&here, "run m.prom -D N=4");
    assert!(status == 2 && output == "2 \n3 \n6 \n" && errors.contains("divides by zero"), "{errors}");
    let (status, output, _) = run(&here, "run no.kripke --steps 2");
    assert_eq!((status, output.lines().count()), (3, 3));
}

#[test]
fn json_is_one_report_a_line() {
    let here = folder("json", &[("ok.kripke", HOLDS.as_bytes()), ("no.kripke", FAILS.as_bytes())]);
    let output = run(&here, "check ok.kripke no.kripke --json").1;
    let verdict = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["properties"][0]["verdict"].clone();
    assert_eq!(output.lines().map(verdict).collect::<Vec<_>>(), ["holds", "fails"]);
}

#[test]
fn included_files_are_read_from_beside_the_model() {
    let model = b"#include \"parts/size.h\"\ninit { assert(N == 3) }\n";
    let here = folder(
        "include",
        &[("m/m.pml", model), ("m/parts/size.h", b"#include \"n.h\"\n"), ("m/parts/n.h", b"#define N 3\n")],
    );
    assert_eq!(run(&here, "check m/m.pml").0, 0);

    // Two headers of one name are two files.
    std::fs::write(here.join("m/n.h"), "#define M 4\n").unwrap();
    std::fs::write(here.join("m/m.pml"), "#include \"n.h\"\n#include \"parts/size.h\"\ninit { assert(N < M) }")
        .unwrap();
    assert_eq!(run(&here, "check m/m.pml").0, 0);
}

#[test]
fn a_latin_1_comment_does_no_harm_and_utf_16_is_named() {
    let latin = [b"-- caf\xe9\n", HOLDS.as_bytes()].concat();
    let wide: Vec<u8> = "\u{feff}".encode_utf16().chain(HOLDS.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let here = folder("encodings", &[("latin.kripke", &latin), ("wide.kripke", &wide)]);
    assert_eq!(run(&here, "check latin.kripke").0, 0);
    let (status, _, errors) = run(&here, "check wide.kripke");
    assert!(status == 2 && errors.contains("UTF-16"), "{errors}");
}

#[test]
fn repair_prints_a_diff_and_writes_only_when_asked() {
    let latin = [b"-- caf\xe9\r\n", LAMP.as_bytes()].concat();
    let here = folder("repair", &[("lamp.smv", LAMP.as_bytes()), ("latin.smv", &latin)]);
    let text = || std::fs::read_to_string(here.join("lamp.smv")).unwrap();
    let (status, output, _) = run(&here, "repair lamp.smv --scope source");
    assert!(status == 1 && output.contains("\n+ASSIGN next(lit) := press; -- wired"), "{output}");
    assert_eq!(text(), LAMP);
    assert_eq!(run(&here, "repair lamp.smv --scope source --write").0, 0);
    assert_eq!(text(), LAMP.replace("!press", "press"));
    assert_eq!(run(&here, "repair lamp.smv").0, 0);
    assert_eq!(run(&here, "repair latin.smv --scope source --write").0, 2);
    assert_eq!(std::fs::read(here.join("latin.smv")).unwrap(), latin);
}

#[test]
fn grade_writes_a_sheet_in_which_a_learners_text_stays_text() {
    let fixed = LAMP.replace("!press", "press").replace("\r\n", "\n");
    let files: [(&str, &[u8]); 5] = [
        ("lamp.smv", LAMP.as_bytes()),
        ("in/a, b/lamp.txt", fixed.as_bytes()),
        ("in/=1+1.smv", LAMP.as_bytes()),
        ("in/empty.smv", b""),
        ("in/.hidden", b""),
    ];
    let (status, output, _) = run(&folder("grade", &files), "grade lamp.smv in");
    let rows = csv::Reader::from_reader(output.as_bytes()).into_records().map(|row| row.unwrap());
    let rows: Vec<String> = rows.map(|row| format!("{} {}", row[0].replace('\\', "/"), &row[1])).collect();
    assert_eq!(
        (status, rows),
        (1, ["'=1+1.smv fail", "a, b/lamp.txt pass", "empty.smv error"].map(String::from).into())
    );
}

#[test]
fn the_commands_in_the_manual_run_on_the_examples() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let text: String = pages.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let commands = text.lines().filter_map(|line| line.strip_prefix("modelmend ")?.split('#').next());
    let commands =
        Vec::from_iter(commands.filter(|command| command.contains("www/examples/") || command.contains("tests/")));
    assert!(commands.len() >= 4);
    for command in commands {
        let (status, output, errors) = run(root, command.trim());
        assert!(matches!(status, 0 | 1 | 3) && !output.is_empty(), "{command}\n{errors}");
    }
}

#[test]
fn a_verdict_that_is_expected_keeps_the_build_green() {
    let expected = format!("{FAILS}-- @expect fails\nSPEC AG !p\n").replacen("AG p", "AG p -- @expect fails", 1);
    let stale = HOLDS.replace("AG p", "AG p -- @expect fails");
    let next = FAILS.replace("AG p\n", "AG p -- @expect fails\nSPEC AG !p\n");
    let files: [(&str, &[u8]); 5] = [
        ("next.kripke", next.as_bytes()),
        ("a.kripke", expected.as_bytes()),
        ("stale.kripke", stale.as_bytes()),
        ("astray.kripke", b"-- @expect fails\n\nS = {a} R = {a:a}\nSPEC TRUE"),
        ("stuck.pml", b"// @expect deadlock: fails\ninit { false }"),
    ];
    let here = folder("expect", &files);
    assert_eq!(run(&here, "check a.kripke stuck.pml").0, 0);
    let (status, _, errors) = run(&here, "check stale.kripke");
    assert_eq!((status, &*errors), (1, "stale.kripke:3: error: `AG p` holds, but is expected to fail.\n"));
    assert_eq!(run(&here, "check astray.kripke").0, 2);
    assert_eq!(run(&here, "check next.kripke --properties 4").0, 1);
    let here = folder("expect-returns", &[("a.kripke", expected.replace('\n', "\r").as_bytes())]);
    assert_eq!(run(&here, "check a.kripke").0, 0);
}

#[test]
fn only_the_properties_that_are_named_are_checked() {
    let here = folder("only", &[("m.kripke", format!("{FAILS}SPEC NAME fine := p\n").as_bytes())]);
    let statuses =
        ["fine", "4", "3,fine", "nothing"].map(|names| run(&here, &format!("check m.kripke --properties {names}")).0);
    assert_eq!(statuses, [0, 0, 1, 2]);
}

#[test]
fn junit_has_a_case_for_each_property_and_for_a_file_that_does_not_load() {
    let files: [(&str, &[u8]); 3] =
        [("a&b.kripke", FAILS.as_bytes()), ("ok.kripke", HOLDS.as_bytes()), ("bad.smv", b"<")];
    let here = folder("junit", &files);
    assert_eq!(run(&here, "check a&b.kripke ok.kripke bad.smv --junit out.xml").0, 2);
    let text = std::fs::read_to_string(here.join("out.xml")).unwrap();
    let xml = roxmltree::Document::parse(&text).unwrap();
    let cases = xml.descendants().filter(|node| node.has_tag_name("testcase"));
    let found = cases.map(|case| {
        (case.attribute("classname").unwrap(), case.first_element_child().map(|child| child.tag_name().name()))
    });
    assert_eq!(
        Vec::from_iter(found),
        [("a&b.kripke", Some("failure")), ("ok.kripke", None), ("bad.smv", Some("error"))]
    );
}

#[test]
fn a_sweep_is_a_table_with_a_row_for_each_value() {
    let model = b"MODULE main DEFINE N := 1; VAR x : 0..N; INVARSPEC x < 3";
    let here = folder("sweep", &[("m.smv", model)]);
    let (status, output, _) = run(&here, "check m.smv -D N=1..3 --count-states");
    let rows = output.lines().skip(3).map(|line| line.split_whitespace().take(3).collect::<Vec<_>>().join(" "));
    assert_eq!((status, Vec::from_iter(rows)), (1, ["1 holds 2", "2 holds 3", "3 fails 4"].map(String::from).into()));
    assert_eq!(run(&here, "repair m.smv -D N=1..3").0, 2);
}

#[test]
fn an_empty_folder_is_not_a_class_that_passed() {
    let here = folder("nobody", &[("lamp.smv", LAMP.as_bytes()), ("in/.hidden", b"")]);
    let (status, _, errors) = run(&here, "grade lamp.smv in");
    assert!(status == 2 && errors.contains("no files to mark"), "{errors}");
}

#[test]
fn repair_says_so_of_a_language_that_it_does_not_mend() {
    let here = folder("unmended", &[("m.tasks", b"task A is event stop; end A;\nproperty p never stop\n")]);
    let (status, output, _) = run(&here, "repair m.tasks");
    assert!(status == 3 && output.contains("not made for `.tasks` files"), "{output}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_tight_limit_on_addresses_leaves_room_for_many_small_allocations() {
    let properties: String = (0..1000).map(|value| format!("SPEC AG x != {value}\n")).collect();
    let model = format!("MODULE main VAR x : 0..9;\n{properties}");
    let here = folder("addresses", &[("m.smv", model.as_bytes())]);
    let within = |megabytes: u32| {
        let script = format!("ulimit -v {}; exec \"$0\" check m.smv --json", megabytes * 1024);
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_modelmend")]).current_dir(&here).output().unwrap()
    };
    assert_eq!(within(140).status.code(), Some(1));
    let starved = within(60);
    assert_eq!(starved.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&starved.stderr).contains("lack of memory"));
}
