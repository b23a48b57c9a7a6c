//! The report of `nayo` as text.

use super::{Outcome, Run, list};

pub fn present(run: &Run) -> Result<(String, Outcome), String> {
    let (graph, reached) = (&run.report["graph"], list(&run.report["reached"]));
    let [or, and, yes, no] = ["orNodes", "andNodes", "yesEdges", "noEdges"].map(|field| &graph[field]);
    let mut text = format!("{}: {or} OR-nodes, {and} AND-nodes, {yes} YES-edges, {no} NO-edges\n", run.path.display());
    if let Some(most) = reached.last() {
        let needed = 1 + reached.iter().take_while(|count| *count != most).count();
        text += &format!("  {} searches reached {most} OR-nodes, all of them by search {needed}\n", reached.len());
    }
    Ok((text, Outcome::Holds))
}
