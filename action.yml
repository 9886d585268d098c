name: Proviso
description: Finds where code disagrees with its PRDs. On a pull request, it fails only on new findings.

inputs:
  docs:
    description: Requirement documents, or folders of them, one a line
    required: true
  repo:
    description: The folders of code, one a line
    default: .
  knowledge:
    description: The committed knowledge file
  base:
    description: The branch, tag or commit to compare with. If it is empty, all of the code is checked.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha }}
  out:
    description: Where the tests and reports go
    default: _proviso
  sarif:
    description: Whether to send the findings to code scanning, which needs the permission security-events
    default: 'false'
  project:
    description: A project's address on a Proviso server, which gets the results outside pull requests
  token:
    description: An API token for that project
  archive-url:
    description: A release archive. Without one, Proviso is built from this action's source, and cached.
  archive-sha256:
    description: The digest that the archive must have

outputs:
  exit-code:
    description: 0 nothing found, 1 findings, 2 error, 3 nothing could be checked
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Set up the solver and the sandbox
      id: setup
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        source scripts/lib.sh
        { have z3 && have bwrap; } || from_apt z3 bubblewrap || echo "::warning::Install z3 and bubblewrap on this runner"
        # Ubuntu 24.04 denies bubblewrap its namespaces. Only a throwaway machine is changed; others use Landlock.
        if [[ ${RUNNER_ENVIRONMENT:-} == github-hosted ]]; then
          sudo -n sysctl --quiet --ignore --write kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi
        # hashFiles() cannot see an action's own files. A binary also depends on the system that built it.
        digest=$(find -L /etc/os-release Cargo.* app crates migrations public server style -type f -exec sha256sum {} + | sort | sha256sum)
        echo "key=proviso-program-$RUNNER_ARCH-${digest%% *}" >>"$GITHUB_OUTPUT"

    - if: inputs.archive-url == ''
      id: built
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/proviso/bin
        key: ${{ steps.setup.outputs.key }}

    - name: Get Proviso
      if: steps.built.outputs.cache-hit != 'true'
      shell: bash
      env:
        URL: ${{ inputs.archive-url }}
        SHA256: ${{ inputs.archive-sha256 }}
      run: |
        mkdir -p "$RUNNER_TEMP/proviso/bin"
        cd "$RUNNER_TEMP/proviso"
        if [[ -n $URL ]]; then
          curl --fail --silent --show-error --location --retry 3 --output archive.tar.gz --url "$URL"
          [[ -z $SHA256 ]] || sha256sum --check <<<"$SHA256  archive.tar.gz"
          tar --extract --file archive.tar.gz --directory bin --strip-components 1
        else
          export CARGO_TARGET_DIR=$PWD/target
          source "$GITHUB_ACTION_PATH/scripts/lib.sh"
          need_rust
          build build --release --package proviso
          cp target/release/proviso bin/
        fi

    # Here, because actions/cache saves nothing from a job that fails.
    - if: inputs.archive-url == '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/proviso/bin
        key: ${{ steps.setup.outputs.key }}

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/proviso/cache
        key: proviso-cache-${{ runner.arch }}-${{ github.sha }}
        restore-keys: proviso-cache-${{ runner.arch }}-

    - name: Check
      id: check
      shell: bash
      env:
        DOCS: ${{ inputs.docs }}
        REPOS: ${{ inputs.repo }}
        KNOWLEDGE: ${{ inputs.knowledge }}
        BASE: ${{ inputs.base }}
        OUT: ${{ inputs.out }}
        PROVISO_CACHE_DIR: ${{ runner.temp }}/proviso/cache
      run: |
        flags=("--out=$OUT" ${KNOWLEDGE:+"--knowledge=$KNOWLEDGE"} ${BASE:+"--base=$BASE"})
        while read -r path; do flags+=(${path:+"--docs=$path"}); done <<<"$DOCS"
        while read -r path; do
          flags+=(${path:+"--repo=$path"})
          # The change starts where the two histories part, which a shallow checkout does not show.
          if [[ -n $path && -n $BASE ]] && ! git -C "$path" merge-base -- "$BASE" HEAD &>/dev/null; then
            fetch=(git -C "$path" fetch --quiet)
            [[ $(git -C "$path" rev-parse --is-shallow-repository) == false ]] || fetch+=(--unshallow)
            "${fetch[@]}" -- origin "+${BASE#origin/}:refs/remotes/$BASE"
          fi
        done <<<"$REPOS"

        started=$(mktemp -p "$RUNNER_TEMP") code=0
        "$RUNNER_TEMP/proviso/bin/proviso" check "${flags[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        if [[ $OUT/summary.md -nt $started ]]; then
          cat -- "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
          echo "reported=true" >>"$GITHUB_OUTPUT"
        fi

    - if: inputs.base == '' && steps.check.outputs.reported && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/proviso/cache
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # After an error, code scanning would close the alerts of whatever went untested.
    - if: inputs.sarif == 'true' && steps.check.outputs.reported && steps.check.outputs.exit-code < 2
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ inputs.out }}/report.sarif
        category: proviso

    - name: Upload the results
      if: inputs.project && inputs.token && inputs.base == '' && github.base_ref == '' && steps.check.outputs.reported
      shell: bash
      env:
        REPOS: ${{ inputs.repo }}
        OUT: ${{ inputs.out }}
        PROVISO_PROJECT: ${{ inputs.project }}
        PROVISO_TOKEN: ${{ inputs.token }}
      run: |
        flags=("--out=$OUT")
        while read -r path; do flags+=(${path:+"--repo=$path"}); done <<<"$REPOS"
        "$RUNNER_TEMP/proviso/bin/proviso" upload "${flags[@]}"

    - name: Conclude
      shell: bash
      env:
        CODE: ${{ steps.check.outputs.exit-code }}
      run: exit "$CODE"
