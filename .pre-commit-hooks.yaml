- id: impact-lint-diff
  name: impact-lint diff
  description: Reviews the staged changes, and stops a commit that leaves a stale use.
  entry: impact-lint diff --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: impact-lint-check
  name: impact-lint check
  description: Checks the project's impact-lint contracts.
  entry: impact-lint check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
