# Gives the sandbox, and each node in it, a cgroup tree of its own.
#
# On cgroup v2, a group that hands controllers to its children may hold no process. So the processes of
# each tree's root live in a leaf named init.
# shellcheck shell=bash

CGROUP=risso-sandbox

is_cgroup_v2() { [[ -f /sys/fs/cgroup/cgroup.controllers ]]; }
cgroup_mounts() { awk '$3 ~ /^cgroup2?$/ {print $2, $3, $4}' /proc/self/mounts; }

enter_cgroup() { # enter_cgroup PATH: moves this shell there, in every hierarchy
  local root
  for root in $(cgroup_mounts | cut -d' ' -f1); do
    mkdir -p "$root/$1"
    if [[ -f $root/cpuset.mems ]] && ! is_cgroup_v2; then
      cat "$root/cpuset.cpus" >"$root/$1/cpuset.cpus"
      cat "$root/cpuset.mems" >"$root/$1/cpuset.mems"
    fi
    echo 0 >"$root/$1/cgroup.procs"
  done
}

delegate_controllers() {
  sed -E 's/[a-z_]+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
}

# On v1 the sandbox stays in its caller's cgroups, and so within their limits. On v2 those hold other processes.
enter_sandbox_cgroup() {
  is_cgroup_v2 || return 0
  delegate_controllers
  enter_cgroup "$CGROUP"
}

# On v2, a process can be moved only between cgroups that its namespace can see.
join_sandbox_cgroup() { ! is_cgroup_v2 || enter_cgroup "$CGROUP/init"; }

# Mounts the hierarchies again, so that their roots are those of this process's cgroup namespace.
adopt_cgroup_root() {
  local mounts directory type options
  mounts=$(cgroup_mounts)
  umount --recursive /sys/fs/cgroup
  grep -q '^/sys/fs/cgroup cgroup2' <<<"$mounts" || mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while read -r directory type options; do
    mkdir -p "$directory"
    mount -t "$type" -o "$options" "$type" "$directory"
  done <<<"$mounts"
  is_cgroup_v2 || return 0
  enter_cgroup init
  delegate_controllers
}

# A cgroup that still holds a process cannot be removed, and is left.
remove_cgroups() { find /sys/fs/cgroup -depth -type d -path "*/$CGROUP*" -exec rmdir {} + 2>/dev/null || true; }
