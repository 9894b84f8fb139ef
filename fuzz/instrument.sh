#!/bin/sh
# A rustc wrapper that adds coverage to our crate alone, so that the search follows our branches.
[ "$CARGO_CRATE_NAME" = kyverno_rs ] || exec "$@"
exec "$@" --cfg fuzzing --cap-lints allow -Cpasses=sancov-module \
  -Cllvm-args=-sanitizer-coverage-level=3 \
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
  -Cllvm-args=-sanitizer-coverage-pc-table \
  -Cllvm-args=-sanitizer-coverage-trace-compares
