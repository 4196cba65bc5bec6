#!/usr/bin/env bash
# Builds a program with and without SpecPar, shows the remarks, compares the outputs and prints the
# speed-up.
set -euo pipefail
# shellcheck source=utils/common.sh
source "$(dirname "$0")/common.sh"

usage="usage: utils/demo.sh [FILE.c|FILE.cpp|FILE.f90 [PROGRAM ARGUMENT...]]"
rounds=3
file=${1:-$root/test/workloads/irregular/fem_coloured.c}
arguments=("${@:2}")
case $file in
-h | --help) echo "$usage" && exit ;;
*.c) compiler=clang-22 driver=specpar-cc ;;
*.cpp | *.cc) compiler=clang++-22 driver=specpar-c++ ;;
*.f90) compiler=flang-22 driver=specpar-fc ;;
*) die "'$file' is not a C, C++ or Fortran source file; $usage" ;;
esac
[[ -r $file ]] || die "cannot read '$file'"

"$root/utils/build.sh"
[[ $compiler != flang-22 ]] || require_packages flang-22
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags=(-O3 "$file" -lm)
[[ $compiler != flang-22 ]] || flags+=(-module-dir "$work")

echo "Compiling ${file##*/} with $compiler -O3 and with $driver -O3"
"$compiler" "${flags[@]}" -o "$work/plain" || die "$compiler cannot compile '$file'"
"$build/bin/$driver" "${flags[@]}" -o "$work/specpar" -Rpass=spec-par -Rpass-missed=spec-par \
  2>"$work/remarks" || die "$driver cannot compile '$file':"$'\n'"$(<"$work/remarks")"

# Prints under the title $1 the remarks that the option $2 asked for, once each and by line.
show_remarks() {
  printf '\n%s\n' "$1"
  sed -nE "s|^([^:]*/)?([^/:]+:[0-9]+):[0-9]+: remark: (.*) \[$2=spec-par\]$|  \2: \3|p" \
    "$work/remarks" | sort -uV | grep . || echo "  none"
}
show_remarks "Parallelised loops:" -Rpass
show_remarks "Loops left sequential:" -Rpass-missed

# Runs the build $1 once, keeping its output and exit status, and its best time in microseconds.
declare -A best
measure() {
  local status=0 start=${EPOCHREALTIME//[!0-9]/}
  "$work/$1" "${arguments[@]}" </dev/null >"$work/$1.out" || status=$?
  local elapsed=$((${EPOCHREALTIME//[!0-9]/} - start))
  echo "exit status $status" >>"$work/$1.out"
  ((${best[$1]:-$elapsed} < elapsed)) || best[$1]=$elapsed
}

printf '\nRunning both builds in turn, %d times each, on %d cores\n' "$rounds" "$(nproc)"
for ((round = 0; round < rounds; round++)); do
  measure plain
  measure specpar
  diff "$work/plain.out" "$work/specpar.out" | head -n 20 ||
    die "the outputs differ (<: plain, >: SpecPar); does the program print times or addresses?"
done
echo "The outputs are identical, and end with:"
tail -n 4 "$work/plain.out" | sed 's/^/  /'
awk -v plain="${best[plain]}" -v specpar="${best[specpar]}" 'BEGIN {
  printf "\nplain %.3f s, SpecPar %.3f s: speed-up %.2fx\n", plain / 1e6, specpar / 1e6, plain / specpar
}'
