version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - nilnesserr
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      checks: [all]
    errorlint:
      errorf: false # %v is how a message keeps a cause from matching errors.Is
  exclusions:
    paths: [node_modules]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
