name: Deploy stacks

on:
  workflow_call:
    inputs:
      stacks:
        description: A JSON list of stacks that do not depend on each other
        type: string
        required: true
      settings:
        description: The inputs of deploy-environment.yml, as JSON
        type: string
        required: true

jobs:
  deploy:
    name: ${{ matrix.stack }}
    runs-on: ${{ fromJSON(fromJSON(inputs.settings).environment).runner || 'ubuntu-24.04' }}
    timeout-minutes: 120
    # The apply role trusts only jobs in this GitHub environment.
    environment: ${{ fromJSON(fromJSON(inputs.settings).environment).name }}
    permissions:
      contents: read
      id-token: write
    concurrency:
      group: deploy-stack-${{ matrix.stack }}
      cancel-in-progress: false
    strategy:
      # Cancelling an apply halfway does more harm than letting it end.
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(inputs.stacks) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          environment: ${{ fromJSON(fromJSON(inputs.settings).environment).name }}
          aws-role: ${{ fromJSON(fromJSON(inputs.settings).environment).applyRole }}
          aws-region: ${{ fromJSON(fromJSON(inputs.settings).environment).region }}
      - name: Plan, review, apply and check
        env:
          STACK: ${{ matrix.stack }}
          ACCEPT_SINCE: ${{ fromJSON(inputs.settings).since }}
          ACCEPT: ${{ fromJSON(inputs.settings).accept }}
          TF_TOKEN_app_terraform_io: ${{ secrets.TERRAFORM_APPLY_TOKEN }}
          # Add a line for each SecretValue.variable("name"), from a secret of the GitHub environment:
          #   TF_VAR_licence: ${{ secrets.LICENCE }}
        run: |
          node scripts/synth.mjs
          .github/scripts/deploy-stack.sh "$STACK"
