# shellcheck shell=bash
# What the checks share. Sourcing it moves to the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/debian.sh
source scripts/debian.sh

# The files that match git's patterns, committed or not.
project_files() { git ls-files --cached --others --exclude-standard -- "$@"; }

# Runs a command on each file named on stdin, one for each core, and fails if any run does.
for_each_file() {
  # shellcheck disable=SC2016  # the inner shell expands these
  xargs --no-run-if-empty --delimiter='\n' --max-args=1 --max-procs="$(nproc)" bash -c '
    output=$("$@" 2>&1) && verdict=ok || verdict=FAILED
    printf "%4d s  %s  %s\n" "$SECONDS" "$verdict" "${!#}"
    [[ $verdict == ok ]] || { echo "$output"; exit 1; }' - "$@"
}
