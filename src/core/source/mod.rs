//! Text as the user wrote it: spans, diagnostics, edits, and the lexer and nom helpers that every parser shares.

mod code;
mod diagnostic;
mod edit;
pub mod lex;
pub mod limits;
pub mod lines;
pub mod parse;
mod sources;
mod span;

pub use code::Code;
pub use diagnostic::{Diagnostic, Fix, Severity, did_you_mean};
pub use edit::{TextEdit, apply_edits};
pub use sources::Sources;
pub use span::{FileId, Span};
