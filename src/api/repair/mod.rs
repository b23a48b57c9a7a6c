//! The repair topic: model updates, and with them the source patches that make the contract's report.

mod report;

use super::{Answer, Session};
use crate::budget::Budget;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Ask {
    Report,
}

pub async fn answer(_: &Session, _: Ask, _: &Budget) -> Answer {
    Err("Not built yet.".into())
}
