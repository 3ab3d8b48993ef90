# See docs/workflows.md. Never change the trigger to pull_request_target: these jobs run the pull request's code.
name: Review

on:
  pull_request:

permissions: {}

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    name: Plan ${{ matrix.environment.name }}
    if: >-
      vars.KEELSON_ENVIRONMENTS != ''
      && github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
    runs-on: ${{ matrix.environment.runner || 'ubuntu-24.04' }}
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    strategy:
      fail-fast: false
      matrix:
        environment: ${{ fromJSON(vars.KEELSON_ENVIRONMENTS || '[{"name":"none"}]') }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          environment: ${{ matrix.environment.name }}
          aws-role: ${{ matrix.environment.planRole }}
          aws-region: ${{ matrix.environment.region }}
      - name: Review
        env:
          GITHUB_TOKEN: ${{ github.token }}
          TF_TOKEN_app_terraform_io: ${{ secrets.TERRAFORM_PLAN_TOKEN }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: >-
          keelson review --base "origin/$GITHUB_BASE_REF" --require-plans
          --comment "$PULL_REQUEST" --comment-key "review-$KEELSON_ENV" --summary --output review.md
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: review-${{ matrix.environment.name }}
          path: review.md
          if-no-files-found: ignore
          retention-days: 7

  # For forks. It has no credentials and may not comment, so its report is the job summary.
  compare:
    name: Compare without credentials
    needs: plan
    if: ${{ !cancelled() && needs.plan.result == 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          environment: all
      - run: keelson review --base "origin/$GITHUB_BASE_REF" --offline --summary

  # One check to require in branch protection, whichever of the two ran.
  reviewed:
    name: Reviewed
    needs: [plan, compare]
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - if: needs.plan.result != 'success' && needs.compare.result != 'success'
        run: exit 1
