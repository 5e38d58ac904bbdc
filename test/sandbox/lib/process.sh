# Starts, finds and waits for the sandbox's processes.
# shellcheck shell=bash

say() { echo "==> $*" >&2; }
fail() { echo "sandbox: $*" >&2; exit 1; }

await() { # await SECONDS COMMAND...
  local deadline=$((SECONDS + $1))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "gave up waiting for: ${*:2} (logs: $DIR/log)"
    sleep 0.2
  done
}

each_node() { # each_node FUNCTION ARGUMENT...: calls it for all nodes at once, with the number first
  local directory job jobs=()
  for directory in "$DIR"/node?; do
    "$1" "${directory##*node}" "${@:2}" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
}

daemon() { # daemon NAME COMMAND...
  setsid "${@:2}" </dev/null >>"$DIR/log/$1.log" 2>&1 &
  echo $! >"$DIR/pid/$1"
}

# These three take a daemon's name, and hold only in the PID namespace that started it.
pid_of() { cat "$DIR/pid/$1"; }
child_of() { pgrep --parent "$(pid_of "$1")"; }
alive() { [[ -f $DIR/pid/$1 && -e /proc/$(pid_of "$1") ]]; }

end_daemon() { # end_daemon NAME PID
  kill -KILL "$2"
  await 60 test ! -e "/proc/$2"
  rm "$DIR/pid/$1"
}

# The PID file outlives a reboot, so the command line has to name this directory too.
running() { alive sandbox && grep -qsazFx "$DIR" "/proc/$(pid_of sandbox)/cmdline"; }
first_process() { child_of sandbox; }

on_network() { nsenter --target "$(first_process)" --net "$@"; }

inside() ( # inside FUNCTION ARGUMENT...: calls it in all of the control plane's namespaces
  join_sandbox_cgroup
  exec nsenter --target "$(first_process)" --net --mount --pid --cgroup --uts "$SELF" _call "$@"
)

reap_forever() { while :; do sleep 3600 & wait $!; done; }
