title: Go
format: go-test
tests: ["**/*_test.go", "**/testdata"]
settings: [go.mod, go.sum, go.work, vendor]
setup: go mod download
rerun: rerun.join('|')
run: go test -json -run "$RERUN" ./...
# `./...` stops at a folder with a go.mod of its own.
nests: true
runners:
  - markers: {go.mod: ''}
