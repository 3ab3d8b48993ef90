#!/usr/bin/env bash
# The node's first process. settings.ts wrote the files and set the variables that it reads.
set -euo pipefail
[[ $$ == 1 ]] || { echo "boot.sh changes mounts and the network: only supervise.sh may start it" >&2; exit 1; }
folder=$1
cd "$folder"
trap 'touch ended' EXIT

# A sysfs that shows this network, and cgroup hierarchies that are rooted at the node's own cgroups.
if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  mount -t sysfs sysfs /sys
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  mkdir /sys/fs/cgroup/init
  for pid in $(</sys/fs/cgroup/cgroup.procs); do echo "$pid" >/sys/fs/cgroup/init/cgroup.procs || true; done
  sed 's/\</+/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
else
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    [[ -n $controllers ]] || continue
    hierarchy=/sys/fs/cgroup/${controllers#name=}
    mkdir "$hierarchy"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "$hierarchy"
  done </proc/self/cgroup
fi

mkdir -p var/{lib,log,tmp} etc-work sysctl
ln -s /run var/run
mount -t tmpfs tmpfs /run
mount --bind var /var
mount -t overlay -o "lowerdir=/etc,upperdir=$folder/etc,workdir=$folder/etc-work" overlay /etc

# The kubelet would write these for the whole machine. It finds private files that already hold what it wants.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  path=${setting%=*}
  echo "${setting#*=}" >"sysctl/${path##*/}"
  mount --bind "sysctl/${path##*/}" "/proc/sys/$path"
done
mount --make-rshared /

# There is no default route, so nothing in here can reach beyond the node.
echo "$NODE_NAME" >/proc/sys/kernel/hostname
ip link set lo up
ip link add node0 type veth peer name node1
ip address add "$NODE_ADDRESS/24" dev node0
ip link set node0 up
ip link set node1 up
ip route add "$SERVICE_RANGE" dev node0
echo 1 >/proc/sys/net/ipv4/ip_forward
echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables

start() {
  local log=$1
  shift
  "$@" >"logs/$log.log" 2>&1 &
}

start etcd etcd --data-dir /run/etcd --unsafe-no-fsync
start registry docker-registry serve registry.yaml
start private-registry docker-registry serve private-registry.yaml
start containerd containerd --config containerd.toml

kubeadm init phase certs all --config kubeadm.yaml
kubeadm init phase kubeconfig super-admin --config kubeadm.yaml
pki=/etc/kubernetes/pki
export KUBECONFIG=$folder/kubeconfig
cp /etc/kubernetes/super-admin.conf "$KUBECONFIG"
kubectl config rename-context "$(kubectl config current-context)" "$NODE_NAME"

start kube-apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$NODE_ADDRESS" \
  --service-cluster-ip-range "$SERVICE_RANGE" --authorization-mode RBAC --allow-privileged \
  --client-ca-file $pki/ca.crt --tls-cert-file $pki/apiserver.crt --tls-private-key-file $pki/apiserver.key \
  --kubelet-client-certificate $pki/apiserver-kubelet-client.crt --kubelet-client-key $pki/apiserver-kubelet-client.key \
  --kubelet-preferred-address-types InternalIP --service-account-issuer https://kubernetes.default.svc \
  --service-account-key-file $pki/sa.pub --service-account-signing-key-file $pki/sa.key
until kubectl get --raw /readyz >/dev/null 2>&1; do
  kill -0 $!
  sleep 0.5
done

start kube-controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
  --root-ca-file $pki/ca.crt --service-account-private-key-file $pki/sa.key --flex-volume-plugin-dir /var/lib/flex
start kube-scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
start kubelet kubelet --kubeconfig "$KUBECONFIG" --config kubelet.yaml --node-ip "$NODE_ADDRESS" \
  --node-labels topology.kubernetes.io/zone=test-a
start kube-proxy kube-proxy --kubeconfig "$KUBECONFIG" --proxy-mode nftables --cluster-cidr "$POD_RANGE" \
  --oom-score-adj 0 --conntrack-max-per-core 0 \
  --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
start coredns coredns -conf Corefile

kubectl create --filename storage.yaml
touch booted
# The node ends with the first of its programs, so that a test fails with the cause and not with a timeout.
wait -n
