//! Kyverno's validation patterns: anchors, operators and wildcards.
