//! The places in an SMV text that a patch may change.
