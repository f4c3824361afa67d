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
    description: The stack, as pulumi --stack takes it. With all, it is optional, and holds globs for the stacks to preview
    default: ""
  all:
    description: Whether to preview every stack of every project in and below work-dir
    default: "false"
  work-dir:
    description: The directory of the Pulumi project, or with all, the one to search
    default: .
  settings:
    description: The settings file, relative to the workspace. By default, the nearest replace-guard.policy.json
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
  losses:
    description: How many guarded resources are replaced or deleted, whatever the verdict. Empty, like all below, if the command failed
    value: ${{ steps.run.outputs.losses }}
  losses-blocked:
    description: How many of the losses are blocked
    value: ${{ steps.run.outputs.losses-blocked }}
  losses-approved:
    description: How many of the losses an approval lets through
    value: ${{ steps.run.outputs.losses-approved }}
  losses-allowed:
    description: How many of the losses an allow rule lets through
    value: ${{ steps.run.outputs.losses-allowed }}
  losses-overridden:
    description: How many of the losses REPLACE_GUARD_OVERRIDE lets through
    value: ${{ steps.run.outputs.losses-overridden }}
  losses-advisory:
    description: How many of the losses pass because their finding is advisory
    value: ${{ steps.run.outputs.losses-advisory }}
  losses-possible:
    description: How many of the losses, of any verdict, hang on a value that a preview cannot know
    value: ${{ steps.run.outputs.losses-possible }}
  unchecked:
    description: true if something guarded could not be checked, so that there may be more losses, else false
    value: ${{ steps.run.outputs.unchecked }}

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
        REPLACE_GUARD_INPUT_ALL: ${{ inputs.all }}
        REPLACE_GUARD_INPUT_WORK_DIR: ${{ inputs.work-dir }}
        REPLACE_GUARD_INPUT_SETTINGS: ${{ inputs.settings }}
        REPLACE_GUARD_INPUT_ARGS: ${{ inputs.args }}
        REPLACE_GUARD_INPUT_COMMENT: ${{ inputs.comment }}
        REPLACE_GUARD_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/lib/cli/main.js" github-action
