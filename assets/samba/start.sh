#!/bin/bash
# Starts a Samba domain controller. On an empty volume it first provisions a domain or joins one.
# With the argument "ready" it only says whether a running controller answers. Its settings are the SAMBA_ variables.
set -euo pipefail

readonly data=/var/lib/samba
readonly database=$data/private/sam.ldb
# Exists from before the first write until provisioning or joining has succeeded. Only such data is ever discarded.
readonly unfinished=$data/unfinished
# The address at which the other controllers know this one.
readonly announced=$data/address
readonly config=/etc/samba/smb.conf

fail() {
  echo "$*" >&2
  exit 1
}

# Written at every start, so that the settings follow the pod and only the directory lives on the volume.
write_config() {
  mkdir -p /run/samba "$data/private" "$data/sysvol/$SAMBA_DOMAIN/scripts"
  cat >"$config" <<END
[global]
server role = active directory domain controller
netbios name = $SAMBA_NETBIOS_NAME
realm = ${SAMBA_DOMAIN^^}
workgroup = $SAMBA_WORKGROUP
dns forwarder = ${SAMBA_DNS_FORWARDERS:-}
# Publish the address that clients reach, not the pod's own, which changes.
dns update command = $(command -v samba_dnsupdate) --use-samba-tool --rpc-server-ip=127.0.0.1 --current-ip=$SAMBA_ADDRESS
rpc server dynamic port range = $SAMBA_RPC_PORTS
# Windows ACLs normally go in the security.* attributes, which only SYS_ADMIN may write.
vfs objects = dfs_samba4 acl_xattr xattr_tdb
xattr_tdb:file = $data/xattr.tdb
state directory = $data
private dir = $data/private
binddns dir = $data/bind-dns
cache directory = /run/samba/cache
lock directory = /run/samba
log file = /run/samba/log
# By default it would take up to five minutes to start fetching changes from a controller that has joined.
kccsrv:periodic_interval = 60
# A controller is told of another's changes only once it has fetched from it. If that one was away, it asks again then.
dreplsrv:periodic_interval = 60
prefork children = 2
load printers = no
disable spoolss = yes
${SAMBA_SETTINGS:-}

[sysvol]
path = $data/sysvol
read only = no

[netlogon]
path = $data/sysvol/$SAMBA_DOMAIN/scripts
read only = no
END
  cat >"$KRB5_CONFIG" <<END
[libdefaults]
default_realm = ${SAMBA_DOMAIN^^}
dns_lookup_realm = false
dns_lookup_kdc = true
rdns = false
END
}

provision() {
  # Every forest publishes this name. The pod's name servers are the domain's other controllers, if it has any.
  if getent hosts "gc._msdcs.$SAMBA_DOMAIN." >/dev/null; then
    fail "$SAMBA_DOMAIN already exists, and this controller's volume is empty. Provisioning would start a second" \
      "forest of that name. Restore the volume, or change the action to \"join\"."
  fi
  local address_flag=--host-ip
  if [[ $SAMBA_ADDRESS == *:* ]]; then address_flag=--host-ip6; fi
  # samba-tool takes this password only as a flag. Adding it inside the process keeps it out of the process list.
  python3 -c 'import os, runpy, sys
sys.argv = sys.argv[1:] + ["--adminpass=" + os.environ["SAMBA_PASSWORD"]]
runpy.run_path(sys.argv[0], run_name="__main__")' "$(command -v samba-tool)" domain provision \
    --server-role=dc --dns-backend=SAMBA_INTERNAL --use-rfc2307 --realm="${SAMBA_DOMAIN^^}" \
    --domain="$SAMBA_WORKGROUP" --host-name="${SAMBA_NETBIOS_NAME,,}" "$address_flag=$SAMBA_ADDRESS" \
    "$own_address"
  # Otherwise the password in the Secret stops working after 42 days, and no further controller can join.
  samba-tool user setexpiry Administrator --noexpiry
}

join() {
  PASSWD=$SAMBA_PASSWORD samba-tool domain join "$SAMBA_DOMAIN" DC --dns-backend=SAMBA_INTERNAL \
    --username="$SAMBA_USERNAME" "$own_address" </dev/null
}

set_up() {
  # Both actions publish the addresses in "interfaces". With a short prefix, one need not be on an interface.
  local own_address=--option=interfaces=$SAMBA_ADDRESS/1
  [[ $SAMBA_ACTION == provision || $SAMBA_ACTION == join ]] ||
    fail "SAMBA_ACTION is \"$SAMBA_ACTION\". Use \"provision\" or \"join\"."
  [[ -n ${SAMBA_PASSWORD:-} ]] || fail "SAMBA_PASSWORD is empty. Give the administrator's password."
  if [[ -e $unfinished ]]; then
    echo "The last attempt to $SAMBA_ACTION did not finish. Starting again."
    rm -rf "$data/private" "$data/sysvol" "$data/bind-dns" "$data"/*.tdb
  elif [[ -n $(find "$data/private" "$data/sysvol" -type f -print -quit 2>/dev/null) ]]; then
    fail "The volume holds part of a domain, but $database is missing. Restore it from a backup. Nothing was changed."
  fi
  touch "$unfinished"
  sync "$data"
  write_config
  "$SAMBA_ACTION"
  echo "$SAMBA_ADDRESS" >"$announced"
  sync --file-system "$data"
  rm "$unfinished"
  sync "$data"
}

# Samba cannot rename a controller or a domain in place, and would start half working.
check_identity() {
  local stored wanted="$SAMBA_NETBIOS_NAME ${SAMBA_DOMAIN^^} $SAMBA_WORKGROUP"
  stored=$(python3 -c 'import ldb, sys
secrets = ldb.Ldb(sys.argv[1], flags=ldb.FLG_RDONLY, options=["modules:"])
for account in secrets.search(expression="(objectClass=primaryDomain)"):
    print(str(account["samAccountName"]).rstrip("$"), account["realm"], account["flatname"])' "$data/private/secrets.ldb")
  [[ ${stored^^} == "$wanted" ]] ||
    fail "The volume belongs to \"${stored^^}\" (NetBIOS name, domain, workgroup), not to \"$wanted\"." \
      "Put the names back, or join a new controller under the new name. The directory was not changed."
}

# samba_dnsupdate adds the records that this file lists, and removes those that it no longer does.
publish_aliases() {
  local list=$data/private/dns_update_list alias
  sed -i '/^# Aliases$/,$d' "$list"
  echo "# Aliases" >>"$list"
  for alias in ${SAMBA_ALIASES:-}; do
    printf 'A %s $IP\nAAAA %s $IP\n' "$alias" "$alias" >>"$list"
  done
}

# The others fetch changes from this controller, so they would never learn its new address from its own directory.
announce_new_address() {
  [[ $(cat "$announced" 2>/dev/null) != "$SAMBA_ADDRESS" ]] || return 0
  local server
  for server in $(sed -n '/127\.0\.0\.1/d; s/^nameserver //p' /etc/resolv.conf); do
    echo "nameserver $server" >/run/samba/resolv.conf
    if RESOLV_CONF=/run/samba/resolv.conf timeout 120 \
      samba_dnsupdate --use-samba-tool --rpc-server-ip="$server" --current-ip="$SAMBA_ADDRESS"; then
      echo "$SAMBA_ADDRESS" >"$announced"
      return
    fi
    echo "Could not tell $server of the new address $SAMBA_ADDRESS. The next start tries again." >&2
  done
}

if [[ ${1:-} == ready ]]; then
  # DNS, Kerberos, RPC and SMB are separate processes, and any of them can fail alone.
  for port in 53 88 135 445 389; do
    : <"/dev/tcp/127.0.0.1/$port"
  done
  exit
fi

if [[ -e $database && ! -e $unfinished ]]; then
  echo "Found the directory of an earlier start."
else
  set_up
fi
unset SAMBA_PASSWORD
check_identity
write_config
publish_aliases
announce_new_address
exec samba --foreground --no-process-group --debug-stdout
