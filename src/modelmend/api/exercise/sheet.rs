//! A class's marks as CSV. The page and the command both write it with this, so their sheets are the same.

use super::{exercise, mark};
use crate::api::view::name_of;
use crate::api::{Refusal, Session};
use modelmend_analysis::exercise::{Exercise, ExerciseMark, MarkResult};
use modelmend_core::budget::Budget;
use modelmend_core::sort::Order;
use serde::Serialize;
use std::path::Path;
use tsify::Tsify;

#[derive(Serialize, Tsify)]
pub struct SheetRow {
    pub mark: ExerciseMark,
    pub cells: Vec<String>,
}

impl SheetRow {
    fn new(exercise: &Exercise, file: String, mark: ExerciseMark) -> SheetRow {
        let mut cells = vec![file, name_of(mark.result), mark.reason.replace(char::is_control, " ")];
        for property in &mark.properties {
            cells.push(name_of(property.verdict));
        }
        if exercise.brief.has_points {
            cells.push(mark.points.to_string());
        }
        SheetRow { mark, cells }
    }
}

pub async fn row(session: &Session, file: String, answer: String, budget: &Budget) -> Result<SheetRow, Refusal> {
    Ok(SheetRow::new(&*exercise(session)?, file, mark(session, &answer, budget).await?))
}

pub async fn unmarked(
    session: &Session,
    file: String,
    reason: String,
    is_unfinished: bool,
    _: &Budget,
) -> Result<SheetRow, Refusal> {
    let exercise = exercise(session)?;
    let result = if is_unfinished { MarkResult::NotFinished } else { MarkResult::Error };
    Ok(SheetRow::new(&exercise, file, exercise.unchecked(result, reason)))
}

/// The heading, and then the rows in the order of their files.
pub async fn whole(session: &Session, mut rows: Vec<Vec<String>>, _: &Budget) -> Result<String, Refusal> {
    let exercise = exercise(session)?;
    let mut heading = Vec::from(["file", "result", "reason"].map(String::from));
    let properties = exercise.unchecked(MarkResult::Error, String::new()).properties;
    heading.extend(properties.into_iter().map(|property| property.text));
    if exercise.brief.has_points {
        heading.push("points".into());
    }
    rows.order_by(|a, b| a.first().map(Path::new).cmp(&b.first().map(Path::new)));
    csv([heading].iter().chain(&rows))
}

pub fn csv<'a>(rows: impl IntoIterator<Item = &'a Vec<String>>) -> Result<String, Refusal> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    for cells in rows {
        sheet.write_record(cells.iter().map(|cell| as_text(cell))).map_err(|_| "The rows differ in length.")?;
    }
    let bytes = sheet.into_inner().map_err(|_| "The sheet could not be written.")?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(cell: &str) -> String {
    let is_risky = cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_risky { format!("'{cell}") } else { cell.into() }
}
