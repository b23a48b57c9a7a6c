//! An SMV model as communicating finite-state machines.
