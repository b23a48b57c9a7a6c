//! nayo
