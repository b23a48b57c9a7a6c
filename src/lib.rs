//! A model checker that also repairs models. docs/architecture.md is the map.
//! Each module imports only from those listed before it.

mod source;

mod budget;

mod model;

mod logic;

mod lang;

mod explore;

mod check;

mod nayo;

mod repair;

mod api;

#[cfg(target_arch = "wasm32")]
mod wasm;

#[cfg(not(target_arch = "wasm32"))]
mod cli;

/// The body of the `modelmend` command. The crate offers no library interface.
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use cli::run as run_command_line;

#[cfg(fuzzing)]
pub use api::fuzz::fuzz;
