stack: go
title: Go
rank: 1
markers:
  go.mod: ''
fill:
  SETUP: |
    setup: go mod download
  PROTECT: |
    "**/*_test.go", "**/testdata", "**/go.mod", go.work, vendor
  EVIDENCE: |
    format: go-test
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    run: go test -json ./...
