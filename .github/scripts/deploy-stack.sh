#!/usr/bin/env bash
# Deploys one synthesized stack: plans, stops at a blocking risk that nobody accepted, applies that very plan, and
# checks the result. ACCEPT_SINCE is the commit after which Accept-Risk lines count; ACCEPT is names with commas.
set -euo pipefail

stack=${1:?Name the stack to deploy}
terraform=("${TERRAFORM_BINARY_NAME:-terraform}" "-chdir=cdktf.out/stacks/$stack")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

review=(keelson review --plan "$stack=-")
if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then review+=(--summary); fi
# After a force push that commit may be gone. Nothing is accepted then.
if git cat-file -e "${ACCEPT_SINCE:-none}^{commit}" 2>/dev/null; then review+=(--accept-since "$ACCEPT_SINCE"); fi
IFS=, read -ra names <<<"${ACCEPT:-}"
for name in "${names[@]}"; do
  read -r name <<<"$name"
  review+=(--accept "$name")
done

"${terraform[@]}" init -input=false
# Terraform's own diff shows values that the review hides, so only its errors reach the log.
planned=0
"${terraform[@]}" plan -input=false -no-color -lock-timeout=10m -out="$scratch/plan" >"$scratch/log" || planned=$?
# A remote run reports its errors on standard output.
if ((planned != 0)); then sed -n '/^Error: /,$p' "$scratch/log" >&2; fi
# A plan that the data guard stopped is saved too, and the review explains it.
if [[ -f $scratch/plan ]]; then "${terraform[@]}" show -json "$scratch/plan" | "${review[@]}"; fi
if ((planned != 0)); then exit "$planned"; fi

"${terraform[@]}" apply -input=false -lock-timeout=10m "$scratch/plan"
keelson drift "$stack" --skip-synth
