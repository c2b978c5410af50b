#!/usr/bin/env bash
# Runs the bundled tests, and the benchmarks if asked, on one OpenCL device, and writes one report.
set -uo pipefail

usage() {
    cat <<'END'
usage: run [OPTION]... [-- BENCHMARK ARGUMENT...]

  --device SELECTOR  The device: an index from `gpu-tools list`, or text such as gpu, amd or 4090.
                     The default is OCL_DEVICE, or else the best device.
  --bench            Run the benchmarks after the tests. Arguments after `--` go to them.
  --filter TEXT      Run only the tests whose name contains TEXT.
  --jobs COUNT       The number of tests that run at once. The default is the number of cores.
  --timeout SECONDS  The time after which one test counts as hung. The default is 300.
  --report FILE      Where to write the report. The default is ocl-report.md.

The exit status is 0 if nothing failed, 1 if something did, and 2 if nothing could be run.
END
}

exit_with_error() {
    echo "error: $1" >&2
    exit 2
}

bundle=$(dirname "$(readlink -f "$0")")
device=${OCL_DEVICE:-} filter='' jobs=$(nproc) timeout=300 report=ocl-report.md runs_benchmarks=false
options=$(getopt -n run -o h -l help,bench,device:,filter:,jobs:,timeout:,report: -- "$@") || exit 2
eval "set -- $options"
while [ "$1" != -- ]; do
    case $1 in
        -h | --help) usage && exit 0 ;;
        --bench) runs_benchmarks=true ;;
        *) printf -v "${1#--}" %s "$2" && shift ;;
    esac
    shift
done
shift
[ $# = 0 ] || $runs_benchmarks || exit_with_error "unexpected argument '$1'; see --help"
[[ $jobs =~ ^[1-9][0-9]*$ ]] || exit_with_error "--jobs must be a positive integer, not '$jobs'"
[[ $timeout =~ ^[1-9][0-9]*$ ]] || exit_with_error "--timeout must be a positive integer, not '$timeout'"
tests=$(grep -F -e "$filter" "$bundle/tests/list.txt") || exit_with_error "no test matches '$filter'"

# The index still selects the device in tests that disguise its name, kind or vendor.
description=$(OCL_DEVICE=$device "$bundle/tests/describe-device") || exit 2
read -r index device_name <<<"$description"
: >>"$report" || exit_with_error "cannot write the report to '$report'"
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
export OCL_DEVICE=$index OCL_CACHE_DIR=$scratch/cache RUST_BACKTRACE=0
export TESTKIT_FAULTY_DRIVER=$bundle/tests/libfaulty_driver.so TESTKIT_GPU_TOOLS=$bundle/gpu-tools
export bundle scratch timeout

# Runs test $2 of program $1 in a process of its own, so that a crash or a hang costs only that test.
run_test() {
    local log=$scratch/$1.$2.log start=$SECONDS status result=FAILED
    timeout --kill-after=5 "$timeout" "$bundle/tests/$1" --exact "$2" --include-ignored --nocapture \
        >"$log" 2>&1 </dev/null &
    # `timeout` starts a process group of its own, and passes the signal on to all of it.
    trap 'kill $!; exit' TERM
    wait $! 2>>"$log"
    status=$?
    if [ $status = 0 ] && grep -q '^test result: ok. 1 passed' "$log"; then
        result=passed
        grep -q 'skipped on ' "$log" && result=skipped
    elif [ $status = 101 ] && grep -q '^this test needs ' "$log"; then
        result=skipped
    else
        [ $status = 124 ] && status="a timeout after $timeout s"
        echo "ended with $status" >>"$log"
        echo "FAILED: $1 $2"
    fi
    echo "$result $((SECONDS - start)) $1 $2" >>"$scratch/results"
}
export -f run_test

# Runs the tests that $2 lists, $1 at a time, in a process group that `interrupt` can stop.
run_tests() {
    $is_interrupted && return
    setsid xargs --no-run-if-empty --max-args=2 --max-procs="$1" bash -c 'run_test "$@"' bash <<<"$2" &
    wait $!
}

interrupt() {
    is_interrupted=true
    kill -- "-$!" 2>/dev/null
}

get_results() {
    grep "^$1 " "$scratch/results" | sort -k3
}

echo "Running $(wc -l <<<"$tests") tests on device $index, $device_name"
start=$SECONDS is_interrupted=false
touch "$scratch/results"
# An interrupted run still reports the tests that have ended.
trap interrupt HUP INT TERM
run_tests "$jobs" "$(grep -v huge <<<"$tests")"
# Each of these takes up to 20 GiB of device memory.
run_tests 1 "$(grep huge <<<"$tests")"
trap - HUP INT TERM
failure_count=$(get_results FAILED | wc -l)
summary="$(get_results passed | wc -l) passed, $failure_count failed, $(get_results skipped | wc -l) skipped"
if $is_interrupted; then
    summary+=", and the rest interrupted" runs_benchmarks=false
    ((++failure_count))
fi

{
    echo "# $device_name"
    echo
    echo "Tests: $summary, in $((SECONDS - start)) s."
    echo "Commit $(cat "$bundle/commit.txt"), $(date -u +%F), $(uname -srm), $(nproc) cores, device $index."
    echo
    get_results FAILED | while read -r _ _ program test; do
        printf '## Failed: %s %s\n\n````text\n%s\n````\n\n' "$program" "$test" \
            "$(tail -n 60 "$scratch/$program.$test.log" | cut -c -2000)"
    done
    printf '## Skipped tests\n\n'
    get_results skipped | while read -r _ _ program test; do
        reason=$(grep -m 1 -oE '(this test needs|skipped on) .*' "$scratch/$program.$test.log")
        echo "- $program $test: $reason"
    done
    printf '\n## Slowest tests\n\n'
    sort -k2,2nr "$scratch/results" | awk 'NR <= 10 { print "- " $3 " " $4 ": " $2 " s" }'
    printf '\n## Devices\n\n````text\n%s\n````\n' "$("$bundle/gpu-tools" list 2>&1; "$bundle/gpu-tools" info "$index" 2>&1)"
} >"$report"
echo "$summary"

if $runs_benchmarks; then
    printf '\n## Benchmarks\n\n' >>"$report"
    "$bundle/bench" --save "$scratch/rows.json" "$@" 2>&1 | tee -a "$report" || ((++failure_count))
    [ -f "$scratch/rows.json" ] && printf '\n## Saved rows\n\n```json\n%s\n```\n' "$(cat "$scratch/rows.json")" >>"$report"
fi
echo "The report is $report"
[ "$failure_count" = 0 ]
