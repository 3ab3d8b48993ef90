#!/bin/sh
# The steps of a bare-metal deploy, which Terraform runs. Everything that varies arrives in the environment:
#   FOLDER    where the cluster's files go
#   STAMP     what Terraform must find there to know that the step need not run again
#   ENDPOINT  the API server's URL
#   TEXT_…    quoted texts that were not known during synth, for the placeholders "@TEXT_…@"
set -eu
umask 077

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)/files
mkdir -p -- "$FOLDER"
CDPATH='' cd -- "$FOLDER"
trap 'rm -f .partial.$$' EXIT
trap 'exit 1' HUP INT TERM

fail() {
  echo "$*" >&2
  exit 1
}

need_k0sctl() {
  command -v k0sctl >/dev/null || fail "k0sctl is not on the PATH. Install it, and deploy again."
  # With this set, k0sctl would do nothing and report success.
  unset DRY_RUN
}

fill_in() {
  awk '{
    if (match($0, /"@TEXT_[0-9a-f]+@"/) && (name = substr($0, RSTART + 2, RLENGTH - 4)) in ENVIRON)
      $0 = substr($0, 1, RSTART - 1) ENVIRON[name] substr($0, RSTART + RLENGTH)
    print
  }' "$1"
}

case $1 in
write)
  # .written holds a copy of each file, which shows Terraform an edit, and this script which files are its own.
  mkdir -p .written
  [ -e .gitignore ] || echo '*' >.gitignore
  for copy in .written/*; do
    name=${copy##*/}
    if [ -e "$copy" ] && [ ! -e "$source/$name" ]; then rm -f -- "$name" "$copy"; fi
  done
  for file in "$source"/*; do
    name=${file##*/}
    fill_in "$file" >.partial.$$
    cp .partial.$$ ".written/$name"
    mv -f .partial.$$ "$name"
  done
  printf %s "$STAMP" >.files-stamp
  echo "Wrote the Ignition files and k0sctl.yaml to $PWD"
  ;;
apply)
  need_k0sctl
  k0sctl apply --config k0sctl.yaml ||
    fail "k0sctl failed. Check that every enabled node has booted and accepts your SSH key. The next deploy tries again."
  ;;
kubeconfig)
  need_k0sctl
  k0sctl kubeconfig --config k0sctl.yaml --address "$ENDPOINT" >.partial.$$
  grep -q '^contexts:' .partial.$$ || fail "k0sctl printed no kubeconfig. The next deploy tries again."
  mv -f .partial.$$ kubeconfig
  printf %s "$STAMP" >.kubeconfig-stamp
  ;;
*)
  fail "Unknown step \"$1\"."
  ;;
esac
