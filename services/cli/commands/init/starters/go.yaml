title: Go
format: go-test
tests: ["**/*_test.go", "**/testdata"]
# A `replace` or a workspace can lead to any module of the repository.
settings: ["/**/go.mod", "/**/go.sum", "/**/go.work", "/**/vendor"]
setup: go mod download
rerun: rerun.join('|')
# GOFLAGS can ask to stop at the first failure.
run: go test -json -failfast=false -run "$RERUN" ./...
# `./...` stops at a folder with a go.mod of its own.
nests: true
runners:
  - markers: {go.mod: ''}
