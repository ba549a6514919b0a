#!/usr/bin/env bash
# usage: tidy-batch.sh BUILD-DIRECTORY FILE...
#
# Runs clang-tidy on the files joined into one, since nearly all of its time
# goes into MLIR's headers. If that fails, because of a finding or because two
# files use one name, the files are checked one by one.
set -euo pipefail

build=$1
shift
joined=$(mktemp --suffix=.cpp)
trap 'rm -f "$joined"' EXIT
cat -- "$@" >"$joined"

includes=()
for file; do
  includes+=("--extra-arg=-iquote$(realpath "$(dirname "$file")")")
done
tidy=(clang-tidy --quiet -p "$build" --config-file="$(dirname "$0")/../.clang-tidy")
(($# > 1)) && "${tidy[@]}" "${includes[@]}" "$joined" &>/dev/null && exit
"${tidy[@]}" "$@"
