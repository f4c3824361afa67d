name: replace-guard
description: Runs pulumi preview, up or destroy, and stops the replace or delete that nobody meant
branding:
  icon: shield
  color: purple

inputs:
  command:
    description: preview, up or destroy
    default: preview
  stack:
    description: The stack, as pulumi --stack takes it
    required: true
  work-dir:
    description: The directory of the Pulumi project
    default: .
  settings:
    description: The settings file, relative to the workspace
    default: ""
  args:
    description: More flags for Pulumi. Quotes keep words together, and nothing is expanded
    default: ""
  comment:
    description: Whether to keep a comment with the findings on the pull request
    default: "true"
  github-token:
    description: The token that writes the comment
    default: ${{ github.token }}

outputs:
  blocked:
    description: true if a mandatory finding stopped the command, else false
    value: ${{ steps.run.outputs.blocked }}

runs:
  using: composite
  steps:
    - name: Build replace-guard
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/lib/cli/main.js || npm ci --include=dev --ignore-scripts=false --no-audit --no-fund

    # Inputs travel as variables. In the script itself, a branch name in one of them could run as a command.
    - name: Run Pulumi
      id: run
      shell: bash
      env:
        REPLACE_GUARD_INPUT_COMMAND: ${{ inputs.command }}
        REPLACE_GUARD_INPUT_STACK: ${{ inputs.stack }}
        REPLACE_GUARD_INPUT_WORK_DIR: ${{ inputs.work-dir }}
        REPLACE_GUARD_INPUT_SETTINGS: ${{ inputs.settings }}
        REPLACE_GUARD_INPUT_ARGS: ${{ inputs.args }}
        REPLACE_GUARD_INPUT_COMMENT: ${{ inputs.comment }}
        REPLACE_GUARD_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/lib/cli/main.js" github-action
