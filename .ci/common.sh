# shellcheck shell=bash
# What the checks share. Sourcing it moves to the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/debian.sh
source scripts/debian.sh

# The files that match git's patterns, committed or not.
project_files() { git ls-files --cached --others --exclude-standard -- "$@"; }
