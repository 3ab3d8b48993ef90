# A matrix cannot order its jobs, so stacks go in waves: each holds those whose upstream stacks are in earlier ones.
name: Deploy an environment

on:
  workflow_call:
    inputs:
      environment:
        description: One entry of KEELSON_ENVIRONMENTS, as JSON
        type: string
        required: true
      since:
        type: string
        required: true
      accept:
        type: string
        required: true

jobs:
  order:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      waves: ${{ steps.waves.outputs.waves }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          environment: ${{ fromJSON(inputs.environment).name }}
      - id: waves
        run: node .github/scripts/waves.mjs 6 >> "$GITHUB_OUTPUT"

  wave-1:
    needs: order
    if: fromJSON(needs.order.outputs.waves)[0]
    uses: ./.github/workflows/deploy-stacks.yml
    secrets: inherit
    with:
      stacks: ${{ toJSON(fromJSON(needs.order.outputs.waves)[0]) }}
      settings: ${{ toJSON(inputs) }}

  wave-2:
    needs: [order, wave-1]
    if: fromJSON(needs.order.outputs.waves)[1]
    uses: ./.github/workflows/deploy-stacks.yml
    secrets: inherit
    with:
      stacks: ${{ toJSON(fromJSON(needs.order.outputs.waves)[1]) }}
      settings: ${{ toJSON(inputs) }}

  wave-3:
    needs: [order, wave-2]
    if: fromJSON(needs.order.outputs.waves)[2]
    uses: ./.github/workflows/deploy-stacks.yml
    secrets: inherit
    with:
      stacks: ${{ toJSON(fromJSON(needs.order.outputs.waves)[2]) }}
      settings: ${{ toJSON(inputs) }}

  wave-4:
    needs: [order, wave-3]
    if: fromJSON(needs.order.outputs.waves)[3]
    uses: ./.github/workflows/deploy-stacks.yml
    secrets: inherit
    with:
      stacks: ${{ toJSON(fromJSON(needs.order.outputs.waves)[3]) }}
      settings: ${{ toJSON(inputs) }}

  wave-5:
    needs: [order, wave-4]
    if: fromJSON(needs.order.outputs.waves)[4]
    uses: ./.github/workflows/deploy-stacks.yml
    secrets: inherit
    with:
      stacks: ${{ toJSON(fromJSON(needs.order.outputs.waves)[4]) }}
      settings: ${{ toJSON(inputs) }}

  wave-6:
    needs: [order, wave-5]
    if: fromJSON(needs.order.outputs.waves)[5]
    uses: ./.github/workflows/deploy-stacks.yml
    secrets: inherit
    with:
      stacks: ${{ toJSON(fromJSON(needs.order.outputs.waves)[5]) }}
      settings: ${{ toJSON(inputs) }}
