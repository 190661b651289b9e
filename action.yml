name: sunlit compare
description: Builds a change and its base, and fails if a benchmark got slower
branding:
  icon: sun
  color: yellow

inputs:
  build:
    description: The shell command that builds a checkout
    required: true
  program:
    description: The executable that the build leaves, relative to the checkout
    required: true
  base:
    description: The revision to compare HEAD with. By default the pull request's base, or the commit before a push
    default: ""
  options:
    description: Further arguments of `sunlit compare`, one on each line, such as --threshold=2
    default: ""
  fail-on-undecided:
    description: Whether a comparison without a verdict fails the step
    default: "false"
  sunlit:
    description: An installed sunlit or sunlit-gate. By default sunlit-gate is built, with GCC 16 and CMake 4.4 from PATH
    default: ""

outputs:
  outcome:
    description: passed, regressed, broken or undecided
    value: ${{ steps.compare.outputs.outcome }}
  report:
    description: The path of the JSON report, which `sunlit track add` accepts
    value: ${{ steps.compare.outputs.report }}

runs:
  using: composite
  steps:
    # Inputs reach the script as environment variables, so that no shell parses them.
    - id: compare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/apps/perf/standalone/github_action"'
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_FAIL_ON_UNDECIDED: ${{ inputs.fail-on-undecided }}
        INPUT_SUNLIT: ${{ inputs.sunlit }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
