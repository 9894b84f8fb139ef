#!/bin/bash
# Fuzzes one target for a number of CPU seconds, going on after each finding.
set -u
binary=${1:?usage: run.sh BINARY TARGET CPU_SECONDS FOLDER} target=$2 wanted=$3 work=$4/$2
here=$(dirname "$0")
mkdir -p "$work/corpus" "$work/findings"
split -l 1 --filter='printf %b "$(cat)" > "$FILE"' "$here/seeds/$target.txt" "$work/corpus/seed-"
ulimit -s 65536 # The stack that the product gives its threads.
ulimit -c 0
spent=0 starts=0 TIMEFORMAT='%0U + %0S'
: > "$work/log"
while ((spent < wanted && ++starts <= 200)); do
  # libFuzzer's own limits count wall time, so the system ends it. Its timeout is generous for the same reason.
  # The inner braces make this shell do the timing, since `exec` replaces the subshell.
  { time { (
    ulimit -S -t $((wanted - spent + 1))
    FUZZ_TARGET=$target FUZZ_LATEST=$work/latest exec "$binary" "$work/corpus" -dict="$here/tokens.dict" \
      -artifact_prefix="$work/findings/" -max_len=4096 -timeout="${FUZZ_TIMEOUT:-25}" -report_slow_units=99999 \
      -rss_limit_mb=1024 2>> "$work/log"
  ); }; } 2> "$work/time"
  status=$?
  # The shell's report of a signal is in that file too.
  spent=$((spent + $(grep -xE '[0-9]+ \+ [0-9]+' "$work/time")))
  ((status > 128)) && [ "$(kill -l $status)" != XCPU ] && cp "$work/latest" "$work/findings/signal-$starts"
  # An input that fails would stop every later start.
  for finding in "$work"/findings/*; do
    [ -f "$finding" ] && find "$work/corpus" -type f -size "$(wc -c < "$finding")c" -exec cmp -s "$finding" {} \; -delete
  done
done
runs=$(awk '/^INFO: Seed/ { all += last; last = 0 } /^#[0-9]/ { last = substr($1, 2) } END { print all + last }' "$work/log")
findings=$(find "$work/findings" -type f | wc -l)
echo "$target: $spent CPU seconds, at least $runs runs, $findings findings"
((findings == 0))
