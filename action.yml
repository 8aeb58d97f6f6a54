name: leaklint
description: Find data leakage in ML scripts and notebooks, without running them.
branding:
  icon: droplet
  color: red

inputs:
  paths:
    description: Files and folders to check, one on each line.
    default: .
  args:
    description: More flags for `leaklint check`, separated by spaces or lines.
    default: ""
  output-format:
    description: Any format of `leaklint check`. The default annotates the pull request.
    default: github
  output-file:
    description: Write the report to this file instead of the log.
    default: ""
  job-summary:
    description: Whether to write the whole report to the job's summary, `true` or `false`.
    default: "true"
  working-directory:
    description: The folder to run in. Paths in the report are relative to it.
    default: .
  python-version:
    description: The Python that runs leaklint, 3.11 or newer. The job's own Python is left alone.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install leaklint
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container or on a runner of your own, this Python finds libpython in no other way.
        # setup-python would set it for the rest of the job, along with PATH.
        if [ "$RUNNER_OS" = Linux ]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        fi
        "$PYTHON" -m venv "$RUNNER_TEMP/leaklint"
        scripts="$RUNNER_TEMP/leaklint/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/leaklint/Scripts"
        "$scripts/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "leaklint=$scripts/leaklint" >> "$GITHUB_OUTPUT"

    # Inputs reach the shell as variables, so that none of them is ever run as code.
    - name: Run leaklint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LEAKLINT: ${{ steps.install.outputs.leaklint }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        OUTPUT_FORMAT: ${{ inputs.output-format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
        JOB_SUMMARY: ${{ inputs.job-summary }}
      run: |
        if [ -n "$LIBRARIES" ]; then export LD_LIBRARY_PATH="$LIBRARIES"; fi
        command=("$LEAKLINT" check --no-cache --output-format "$OUTPUT_FORMAT")
        if [ -n "$OUTPUT_FILE" ]; then command+=(--output-file "$OUTPUT_FILE"); fi
        if [ "$JOB_SUMMARY" = true ]; then command+=(--job-summary "$GITHUB_STEP_SUMMARY"); fi
        set -o noglob
        for flag in $ARGS; do command+=("$flag"); done
        command+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then command+=("$path"); fi
        done <<< "$PATHS"
        "${command[@]}"
