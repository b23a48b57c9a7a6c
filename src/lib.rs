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
