name: Set up Keelson
description: Installs the packages and Terraform, builds, puts `keelson` on PATH, and logs in to AWS through OIDC.

inputs:
  environment:
    description: The value of KEELSON_ENV for the steps that follow.
    required: true
  aws-role:
    description: The role to assume. The job then needs `id-token` write permission. Without it, there is no login.
    default: ""
  aws-region:
    description: Needed with `aws-role`.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 22
        cache: npm
    - uses: hashicorp/setup-terraform@v3
      with:
        terraform_version: 1.15.5
        # The wrapper mixes its own output into Terraform's JSON.
        terraform_wrapper: false
    - name: Install and build
      shell: bash
      env:
        ENVIRONMENT: ${{ inputs.environment }}
      run: |
        npm ci --ignore-scripts
        npm run build
        mkdir -p "$RUNNER_TEMP/bin" "$RUNNER_TEMP/providers"
        ln -sf "$PWD/dist/cli/main.js" "$RUNNER_TEMP/bin/keelson"
        echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
        {
          echo "KEELSON_ENV=$ENVIRONMENT"
          echo "TF_PLUGIN_CACHE_DIR=$RUNNER_TEMP/providers"
          echo "TF_IN_AUTOMATION=1"
          echo "CHECKPOINT_DISABLE=1"
        } >> "$GITHUB_ENV"
    # Last, so that nothing that is being installed can see the credentials.
    - if: inputs.aws-role != ''
      uses: aws-actions/configure-aws-credentials@v5
      with:
        role-to-assume: ${{ inputs.aws-role }}
        aws-region: ${{ inputs.aws-region }}
        role-session-name: keelson-${{ github.run_id }}
