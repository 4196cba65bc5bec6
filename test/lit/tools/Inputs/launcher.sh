# The start of each test of the launcher, which is a bash script with the arguments SPECPAR PYTHON.
# The timeouts are only there to end a hang.
set -Eeuo pipefail
exec </dev/null
specpar=$1 python=$2 mock=$PWD/mock
export TMPDIR=$PWD/tmp
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

# Without a terminal, whether or not the tests were started from one.
launch() { timeout -s KILL 60 setsid "$specpar" run "$@"; }
restart() { launch --restart "$mock" "$@"; }
compete() { launch --compete "$mock" "$@"; }

# status NUMBER COMMAND...
status() {
  local actual=0
  "${@:2}" || actual=$?
  test "$actual" = "$1"
}

# gone FILE: the process whose ID is in FILE ends. Nobody may be there to reap an orphan.
gone() {
  test -s "$1" &&
    timeout 60 sh -c 'while grep -qs "^State:.[^Z]" "/proc/$0/status"; do sleep 0.01; done' "$(<"$1")"
}
