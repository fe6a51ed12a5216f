name: Felix
description: Turn a labelled issue into a proven pull request, and revise it after a review.

inputs:
  anthropic-api-key:
    description: For Claude, and for Aider with Anthropic's models.
    default: ""
  openai-api-key:
    description: For Codex, and for Aider with OpenAI's models.
    default: ""
  github-token:
    description: It needs write access to contents, pull requests and issues.
    default: ${{ github.token }}
  label:
    description: The label that starts an issue.
    default: felix
  model:
    description: MODEL or RUNTIME:MODEL. By default, the Claude CLI's own.
    default: ""
  settings:
    description: Options for `felix settings`, such as `--ticket-cap 5 --stage-model review=codex`.
    default: ""
  project-options:
    description: Options for `felix project add`, such as `--test 'make test' --env DATABASE_URL`.
    default: ""

outputs:
  pull-request:
    description: The pull request's URL, if there is one.
    value: ${{ steps.felix.outputs.pull-request }}
  column:
    description: dev_complete, or else where the ticket stopped. Empty if the event was not for Felix.
    value: ${{ steps.felix.outputs.column }}

# No expression stands inside a script: every value travels in the environment.
runs:
  using: composite
  steps:
    - name: Prepare the sandbox
      if: runner.os == 'Linux'
      shell: bash
      run: |
        if ! command -v bwrap > /dev/null; then
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
        fi
        # Ubuntu forbids the namespaces by default. A machine of your own is left as you set it up.
        if [ "$RUNNER_ENVIRONMENT" = github-hosted ] && ! bwrap --unshare-all --ro-bind / / true; then
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        fi

    - name: Install Felix
      shell: bash
      env:
        CHOSEN: ${{ inputs.model }} ${{ inputs.settings }} ${{ inputs.project-options }}
        UV_SYSTEM_CERTS: "true"
        UV_COMPILE_BYTECODE: "true"
      run: |
        tools="$RUNNER_TEMP/felix-tools"
        python3 -m venv "$tools/uv"
        "$tools/uv/bin/pip" install -q --disable-pip-version-check uv
        export UV_TOOL_DIR="$tools/environments" UV_TOOL_BIN_DIR="$tools/bin"
        felix="$(cd "$GITHUB_ACTION_PATH/.." && pwd)"
        version="$(cat "$felix/.python-version")"
        case "$CHOSEN" in *[Cc]odex*) felix="${felix}[codex]" ;; esac
        "$tools/uv/bin/uv" tool install -q --python "$version" "$felix"
        case "$CHOSEN" in *[Aa]ider*) "$tools/uv/bin/uv" tool install -q --python '>=3.10,<3.13' aider-chat ;; esac

    - name: Run Felix
      id: felix
      shell: bash
      env:
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        LABEL: ${{ inputs.label }}
        MODEL: ${{ inputs.model }}
        SETTINGS: ${{ inputs.settings }}
        PROJECT_OPTIONS: ${{ inputs.project-options }}
      run: |
        FELIX_HOME="$(mktemp -d "$RUNNER_TEMP/felix-XXXXXX")"
        export FELIX_HOME PATH="$RUNNER_TEMP/felix-tools/bin:$PATH"
        # The log holds the issue's text and the model's, which must not be taken for workflow commands.
        token="$(python3 -c 'import secrets; print(secrets.token_hex(16))')"
        echo "::stop-commands::$token"
        felix action --label="$LABEL" --model="$MODEL" --settings="$SETTINGS" \
          --project-options="$PROJECT_OPTIONS" --record="$RUNNER_TEMP/felix-run.json" &
        # A cancelled job signals only this shell, and Felix needs a moment to push its checkpoint.
        trap 'kill -TERM $!; wait $!' INT TERM
        trap 'echo "::$token::"' EXIT
        wait $!

    - name: Keep the run record
      if: always()
      uses: actions/upload-artifact@v4
      with:
        name: felix-run-${{ github.run_id }}-${{ github.run_attempt }}
        path: ${{ runner.temp }}/felix-run.json
        if-no-files-found: ignore
