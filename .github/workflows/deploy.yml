# See docs/workflows.md.
name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      accept:
        description: Names of blocking risks to accept, with commas between them
        default: ""

permissions: {}

# A deploy is never cut short, and an older commit never overtakes a newer one.
concurrency:
  group: deploy
  cancel-in-progress: false

jobs:
  since:
    name: Find the last deploy
    if: vars.KEELSON_ENVIRONMENTS != '' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: read
    outputs:
      commit: ${{ steps.last.outputs.commit || github.event.before }}
    steps:
      # What a commit accepts holds until a deploy that includes it has succeeded, and no longer.
      - id: last
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          commit=$(gh run list --repo "$GITHUB_REPOSITORY" --workflow deploy.yml --branch main --status success \
            --limit 1 --json headSha --jq '.[0].headSha // ""')
          echo "commit=$commit" >> "$GITHUB_OUTPUT"

  environment:
    name: ${{ matrix.environment.name }}
    needs: since
    permissions:
      contents: read
      id-token: write
    strategy:
      # In the order of the list, and a failure keeps the change out of the environments that follow.
      max-parallel: 1
      fail-fast: true
      matrix:
        environment: ${{ fromJSON(vars.KEELSON_ENVIRONMENTS || '[{"name":"none"}]') }}
    uses: ./.github/workflows/deploy-environment.yml
    secrets: inherit
    with:
      environment: ${{ toJSON(matrix.environment) }}
      since: ${{ needs.since.outputs.commit }}
      accept: ${{ inputs.accept || '' }}
