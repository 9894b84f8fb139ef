#!/bin/bash
# Fuzzes one target for a time, going on after each finding.
set -u
binary=${1:?usage: run.sh BINARY TARGET SECONDS FOLDER} target=$2 end=$((SECONDS + $3)) work=$4/$2
here=$(dirname "$0")
mkdir -p "$work/corpus" "$work/findings"
split -l 1 --filter='printf %b "$(cat)" > "$FILE"' "$here/seeds/$target.txt" "$work/corpus/seed-"
ulimit -s 65536 # The stack that the product gives its threads.
while ((SECONDS < end)); do
  FUZZ_TARGET=$target FUZZ_LATEST=$work/latest "$binary" "$work/corpus" -dict="$here/tokens.dict" \
    -artifact_prefix="$work/findings/" -max_total_time=$((end - SECONDS)) -max_len=4096 \
    -timeout=25 -rss_limit_mb=1024 -print_final_stats=1 2>> "$work/log"
  (($? > 128)) && cp "$work/latest" "$work/findings/signal-$SECONDS"
  # An input that fails would stop every later start.
  for finding in "$work"/findings/*; do
    [ -f "$finding" ] && find "$work/corpus" -type f -size "$(wc -c < "$finding")c" -exec cmp -s "$finding" {} \; -delete
  done
done
times
[ -z "$(ls "$work/findings")" ]
