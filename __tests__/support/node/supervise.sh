#!/usr/bin/env bash
# Usage: supervise.sh FOLDER
# Runs boot.sh in private namespaces and child cgroups until standard input closes, then removes every trace.
# The kernel closes that pipe however the test process ends, so this also works after a SIGKILL.
set -u
folder=$1
name=keelson-node-$$

if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  # In cgroup v2, only the root can both hold processes and hand controllers down.
  parents=(/sys/fs/cgroup)
else
  parents=()
  while IFS=: read -r _ controllers path; do
    hierarchy=/sys/fs/cgroup/${controllers#name=}
    [[ -n $controllers && -d $hierarchy ]] || continue
    # A container sees its own cgroup at the top of the hierarchy.
    if [[ -d $hierarchy$path ]]; then parents+=("$hierarchy$path"); else parents+=("$hierarchy"); fi
  done </proc/self/cgroup
fi

clean_up() {
  trap '' INT TERM HUP PIPE
  # --kill-child passes this on to the first process, whose end is the end of all the others and of their mounts.
  [[ -z ${node:-} ]] || { kill -KILL "$node" && wait "$node"; } 2>/dev/null
  for parent in "${parents[@]}"; do
    for _ in {1..300}; do
      [[ -d $parent/$name ]] || break
      find "$parent/$name" -depth -type d -delete 2>/dev/null || sleep 0.1
    done
  done
  rm -rf --one-file-system "$folder"
}
trap clean_up EXIT
trap exit INT TERM HUP

(
  set -e
  for parent in "${parents[@]}"; do
    mkdir "$parent/$name"
    # A v1 cpuset takes no process until it has processors and memory.
    if [[ -e $parent/cpuset.effective_cpus ]]; then
      for file in cpuset.cpus cpuset.mems; do cat "$parent/$file" >"$parent/$name/$file"; done
    fi
    echo $BASHPID >"$parent/$name/cgroup.procs"
  done
  exec setpriv --pdeathsig KILL \
    unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc \
    bash "$(dirname "$0")/boot.sh" "$folder"
) </dev/null >"$folder/logs/boot.log" 2>&1 &
node=$!
echo "$node"
read -r _
