//! Communicating finite-state machines: the description of a model that NAYO graphs are made from.

pub struct Machines;
