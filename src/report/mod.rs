//! Tallies and renders results.
