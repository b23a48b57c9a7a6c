//! One file's share of a command. It prints nothing itself, so that several can run at once.

use super::arguments::{Models, Verb};
use super::summary::Summary;
use super::{
    File, Outcome, Presented, Report, cause, check, diagnostics, files, grade, lines, nayo, refusal, repair, run, work,
};
use crate::api::{self, Session};
use modelmend_core::budget::now;
use modelmend_core::source::Severity;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::rc::Rc;

#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    pub path: PathBuf,
    /// In a sweep, the values that its parameters have this time.
    pub swept: Vec<(String, String)>,
}

/// What a piece has to say.
#[derive(Default, Serialize, Deserialize)]
pub struct Done {
    /// For standard error, before the output.
    pub warnings: String,
    pub output: String,
    /// For standard error, after the output.
    pub closing: String,
    pub(super) outcome: Outcome,
    /// The verdicts of a check.
    pub summary: Option<Summary>,
}

impl Piece {
    pub fn run(&self, verb: &Verb) -> Done {
        self.try_to_run(verb).unwrap_or_else(|cause| Done {
            warnings: refusal(&self.path, &cause),
            outcome: Outcome::BadInput,
            ..Done::default()
        })
    }

    /// What is left to say when the work trapped or panicked.
    pub fn crashed(&self, verb: &Verb) -> Done {
        let cause = "The checker stopped unexpectedly, perhaps for lack of memory.";
        if let Verb::Grade { exercise, folder, flags } = verb
            && let Ok(row) = grade::mark(&self.path, exercise, folder, flags, Some(cause))
        {
            return row;
        }
        Done { warnings: refusal(&self.path, cause), outcome: Outcome::NotFinished, ..Done::default() }
    }

    fn try_to_run(&self, verb: &Verb) -> Result<Done, String> {
        let started = now();
        match verb {
            Verb::Check { models, outputs } => {
                let file = self.open(models)?;
                if let Ok(command) = std::env::var("MODELMEND_COMMAND") {
                    return page_command(&file, &command);
                }
                let report = work(&file.session, api::check::report);
                let seconds = (now() - started) / 1000.0;
                // The text would seek the causes of each failure, and the summary gives the outcome.
                let silent = |_: &File, _: &_| Ok((String::new(), Outcome::default()));
                let mut done = show(&file, models, &report, if models.json { &silent } else { &check::present })?;
                if done.outcome != Outcome::BadInput {
                    let summary = Summary::new(&file, &report, seconds, outputs.playground.as_deref())?;
                    done.outcome = summary.outcome();
                    done.summary = Some(summary);
                }
                Ok(done)
            }
            Verb::Repair { models, write } => {
                let file = self.open(models)?;
                let report = work(&file.session, api::repair::report);
                show(&file, models, &report, &|file, report| repair::present(file, report, *write))
            }
            Verb::Run(models) => {
                let file = self.open(models)?;
                show(&file, models, &work(&file.session, api::run::report), &run::present)
            }
            Verb::Nayo(models) => {
                let file = self.open(models)?;
                show(&file, models, &work(&file.session, api::nayo::report::report), &nayo::present)
            }
            Verb::Grade { exercise, folder, flags } => grade::mark(&self.path, exercise, folder, flags, None),
            Verb::Lsp { .. } => Err("the language server takes no files".into()),
        }
    }

    fn open(&self, models: &Models) -> Result<File<'_>, String> {
        let mut request = files::request(&self.path, &models.flags)?;
        request.defines.extend(self.swept.iter().cloned());
        Ok(File { path: &self.path, budget: request.budget(), session: Rc::new(Session::new(request)) })
    }
}

fn show<R: Report>(
    file: &File,
    models: &Models,
    report: &R,
    present: &dyn Fn(&File, &R) -> Presented,
) -> Result<Done, String> {
    let has_error = report.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    let (output, outcome) = match has_error {
        true => (report.output() + &lines(report.fault().into_iter().flat_map(check::evidence)), Outcome::BadInput),
        false => present(file, report)?,
    };
    if models.json {
        let output = serde_json::to_value(report).map_err(cause)?.to_string() + "\n";
        return Ok(Done { output, outcome, ..Done::default() });
    }
    Ok(Done {
        output,
        warnings: diagnostics::render(file, report.diagnostics()),
        closing: report.closing(),
        outcome,
        summary: None,
    })
}

/// The reply to one of the page's own commands, for debugging.
fn page_command(file: &File, command: &str) -> Result<Done, String> {
    let job = api::start(&file.session, serde_json::from_str(command).map_err(cause)?);
    let reply = super::progress::finish(job).map_err(|refusal| refusal.0)?;
    Ok(Done { output: format!("{reply}\n"), ..Done::default() })
}
