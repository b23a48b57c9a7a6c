//! The command: it turns flags into requests, runs the same work as the package, and prints the reports.
//! It is built twice from this code, natively and as wasm for Node. Only `system` and the shell differ.

pub mod arguments;
pub mod batch;
mod check;
mod diagnostics;
mod files;
mod grade;
mod junit;
pub mod lsp;
mod nayo;
pub mod piece;
mod progress;
mod repair;
mod run;
mod summary;
mod sweep;
mod system;

#[cfg(not(target_arch = "wasm32"))]
pub mod native;

use crate::api::Session;
use crate::api::check::report::EvidenceView;
use crate::api::view::DiagnosticView;
use modelmend_core::budget::Budget;
use progress::work;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::rc::Rc;

/// Of several files' outcomes, the greatest is the command's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Outcome {
    #[default]
    Holds,
    NotFinished,
    Fails,
    BadInput,
}

impl Outcome {
    fn exit_status(self) -> u8 {
        match self {
            Outcome::Holds => 0,
            Outcome::Fails => 1,
            Outcome::BadInput => 2,
            Outcome::NotFinished => 3,
        }
    }
}

/// A model that was named on the command line.
struct File<'a> {
    path: &'a Path,
    session: Rc<Session>,
    /// Its limits, with the time running since it was opened.
    budget: Budget,
}

/// What the command needs of every verb's report.
trait Report: Serialize + 'static {
    fn diagnostics(&self) -> &[DiagnosticView];

    /// The way to the state in which the model went wrong.
    fn fault(&self) -> Option<&EvidenceView> {
        None
    }

    /// What the model itself printed, which stands even if it then went wrong.
    fn output(&self) -> String {
        String::new()
    }

    /// What goes to standard error after the text.
    fn closing(&self) -> String {
        String::new()
    }
}

/// A report as text, with what it means for the exit status.
type Presented = Result<(String, Outcome), String>;

fn refusal(path: &Path, cause: &str) -> String {
    lines([format!("modelmend: {}: {cause}", path.display())])
}

fn cause(error: impl std::fmt::Display) -> String {
    error.to_string()
}

/// The text with these lines. Control characters from the model must not reach the terminal as commands.
fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| printable(&line) + "\n").collect()
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
