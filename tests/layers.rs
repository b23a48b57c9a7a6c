//! The rules of docs/architecture.md on which folder may import which.

use std::path::Path;

const LAYERS: [&str; 11] =
    ["source", "budget", "model", "logic", "lang", "explore", "check", "nayo", "repair", "api", "cli"];
const ENGINES: [&str; 4] = ["explore", "check", "nayo", "repair"];

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let (mut breaches, mut imports) = (Vec::new(), 0);
    for (rank, layer) in LAYERS.iter().enumerate() {
        let mut todo = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)];
        while let Some(path) = todo.pop() {
            // Tests may load a model from text.
            if path.file_stem().unwrap().to_str().unwrap().ends_with("tests") {
                continue;
            }
            if path.is_dir() {
                todo.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .lines()
                .filter(|line| !line.trim().starts_with("//"));
            for used in code.flat_map(|line| line.split("crate::").skip(1)) {
                let Some(other) = LAYERS.iter().position(|name| used.starts_with(name)) else { continue };
                imports += 1;
                if other > rank || LAYERS[other] == "lang" && ENGINES.contains(layer) {
                    breaches.push(format!("{} uses {}", path.display(), LAYERS[other]));
                }
            }
        }
    }
    assert!(imports > 100 && breaches.is_empty(), "{}", breaches.join("\n"));
}
