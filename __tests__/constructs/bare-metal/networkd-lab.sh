#!/bin/bash
# Runs systemd-networkd on the files in $1, in new network, mount and process namespaces, and prints what it did.
# Each of the other arguments becomes an interface with a router behind it, which offers a default route in IPv4 and IPv6.
set -euo pipefail
files=$1
shift

start_networkd() {
  # With a read-only /sys it does not wait for udev.
  unshare --mount sh -ec 'mount -t sysfs -o ro sysfs /sys; mount -t tmpfs tmpfs /run; mount -t tmpfs tmpfs /etc
    echo "systemd-network:x:998:998::/:/bin/false" >/etc/passwd; echo "systemd-network:x:998:" >/etc/group
    printf "%032x\n" $$ >/etc/machine-id; mkdir -p /etc/systemd /run/systemd; cp -r "$1" /etc/systemd/network
    SYSTEMD_LOG_TARGET=console exec "$NETWORKD"' sh "$1"
}
export -f start_networkd

mount -t tmpfs tmpfs /run
ip netns add router
mkdir "$files.router"
index=0
for name in "$@"; do
  index=$((index + 1))
  ip link add "$name" type veth peer name "lan$index" netns router
  printf '%s\n' "[Match]" "Name=lan$index" "[Network]" "Address=172.20.$index.1/24" DHCPServer=yes IPv6SendRA=yes \
    "[IPv6Prefix]" "Prefix=fd20:$index::/64" >"$files.router/$index.network"
done
nsenter --net=/run/netns/router bash -c 'start_networkd "$1"' bash "$files.router" 2>/dev/null &
start_networkd "$files" &

for _ in $(seq 120); do
  addresses=$(ip -oneline address)
  if (for wanted in $WAIT_FOR; do grep -q "$wanted" <<<"$addresses" || exit 1; done); then break; fi
  sleep 0.5
done
# Routes follow their addresses.
sleep 2
echo "{\"addresses\": $(ip -json address), \"ipv4\": $(ip -json -4 route), \"ipv6\": $(ip -json -6 route)}"
