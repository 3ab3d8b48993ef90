# See docs/drift.md. Each environment has one issue, which is open for as long as it has drift or cannot be checked.
name: Drift

on:
  schedule:
    - cron: "23 */6 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: drift
  cancel-in-progress: false

jobs:
  check:
    name: Check ${{ matrix.environment.name }}
    if: vars.KEELSON_ENVIRONMENTS != ''
    runs-on: ${{ matrix.environment.runner || 'ubuntu-24.04' }}
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
      issues: write
    strategy:
      fail-fast: false
      matrix:
        environment: ${{ fromJSON(vars.KEELSON_ENVIRONMENTS || '[{"name":"none"}]') }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          environment: ${{ matrix.environment.name }}
          aws-role: ${{ matrix.environment.planRole }}
          aws-region: ${{ matrix.environment.region }}
      - name: Check
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TF_TOKEN_app_terraform_io: ${{ secrets.TERRAFORM_PLAN_TOKEN }}
          # Add a line for each variable that a cluster's connection signs in with, and for no other:
          #   TF_VAR_cluster_token: ${{ secrets.CLUSTER_READ_TOKEN }}
        # Drift is for the issue to report. The job fails only when a check could not finish.
        run: |
          keelson drift --markdown --issue --issue-key "$KEELSON_ENV" >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 2 ]
