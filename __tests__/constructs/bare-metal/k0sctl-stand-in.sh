#!/bin/sh
# Stands in for k0sctl: records each call and the config that it names, and prints a kubeconfig.
# It fails while $STAND_IN/fail-<command> exists.
set -eu
echo "$*${DRY_RUN:+ (dry run)}" >>"$STAND_IN/calls"
cp "$3" "$STAND_IN/config.yaml"
if [ -e "$STAND_IN/fail-$1" ]; then
  echo "half a line"
  exit 1
fi
if [ "$1" = kubeconfig ]; then cat "$STAND_IN/kubeconfig"; fi
