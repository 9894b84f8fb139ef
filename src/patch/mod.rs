//! Strategic merge and JSON Patch.
