# Add this job to .gitlab-ci.yml. With the CI/CD variables PROVISO_PROJECT and PROVISO_TOKEN, the default branch's
# results also go to a Proviso server.
proviso:
  image:
    # Where you pushed the image of Proviso's Dockerfile.
    name: $CI_REGISTRY_IMAGE/proviso:latest
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    DOCS: docs/prd
    KNOWLEDGE: knowledge.json
    # The base may lie any number of commits back.
    GIT_DEPTH: "0"
    PROVISO_CACHE_DIR: /tmp/proviso-cache
  cache:
    key: proviso
    paths: [.proviso-cache]
    when: always
  script:
    # The runner clones as root, and the image runs as another user.
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    # GitLab caches only inside the checkout, where the cache would count as part of the change.
    - mkdir -p .proviso-cache
    - mv -T .proviso-cache "$PROVISO_CACHE_DIR"
    # Only a merged results pipeline has the first, and only a merge request has either.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
    - code=0
    - proviso check --docs "$DOCS" --repo . --out _proviso ${KNOWLEDGE:+"--knowledge=$KNOWLEDGE"} ${base:+"--base=$base"} || code=$?
    - mv -T "$PROVISO_CACHE_DIR" .proviso-cache
    - |
      if [ -n "${CI_COMMIT_BRANCH:-}" ] && [ -n "${PROVISO_PROJECT:-}" ] && [ -n "${PROVISO_TOKEN:-}" ] && [ -f _proviso/report.json ]; then
        proviso upload --out _proviso
      fi
    - exit "$code"
  artifacts:
    when: always
    paths: [_proviso]
    reports:
      junit: _proviso/junit.xml
      codequality: _proviso/code-quality.json
