//! The notation for constraints on updates.
