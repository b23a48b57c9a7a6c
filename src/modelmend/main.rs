//! The `modelmend` command. Built as wasm, it is the npm package's, and Node calls what `node` exports.

#[cfg(target_arch = "wasm32")]
mod node;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: modelmend_core::budget::GrowingAhead = modelmend_core::budget::GrowingAhead;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    modelmend::run_command_line()
}

#[cfg(target_arch = "wasm32")]
fn main() {}
