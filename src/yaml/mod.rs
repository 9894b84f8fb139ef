//! Splits, reads, locates and writes YAML and JSON as Kubernetes does.
