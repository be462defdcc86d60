# For tests/scenarios/reports/: `source reading.sh FORMAT` copies that format's reports here.
# In what follows, a FILE of `-` is standard input.
format=$1
reports=$REPOSITORY/tests/reports
[[ -d $reports/$format ]] && cp "$reports/$format"/* .

# facts FILE FILTER: what a report yields, through jq. The exit code must agree with its health.
facts() {
  local file=$1 json code
  [[ $file == - ]] && file=given && cat >given
  json=$(stet evidence read "$file" --format "$format" --json)
  code=$?
  jq -cr --argjson code "$code" "
    def rounded: if . == null then . else . * 1e6 | round / 1e6 end;
    if \$code != {healthy: 0, unhealthy: 11}[.health] then \"exit code \\(\$code)\" else $2 end" \
    <<<"${json:-{\"health\": \"absent\"\}}"
}

case $format in
  junit | tap | go-test | cargo-test | jest)
    summary='"\(.cases) cases: \(.passed) passed, \(.failed) failed, \(.skipped) skipped"
      + if .flaky > 0 then ", \(.flaky) flaky" else "" end'
    ;;
  events) summary='{cycles, counts}' ;;
  google-benchmark | hyperfine)
    summary='.metrics | map_values(map_values(rounded) | [.count, .min, .p50, .max])'
    ;;
  lcov | cobertura)
    summary='"\(.lines) lines: \(.line_rate | rounded), branches: \(.branch_rate | rounded)"'
    ;;
  sarif) summary='"\(.errors) errors, \(.warnings) warnings, \(.results | length) results"' ;;
  json) summary=.data ;;
  file) summary='"\(.size) \(.digest)"' ;;
esac

# show FILE: the facts of a healthy report in a line, or else its findings.
show() {
  facts "$1" "if .health == \"healthy\" then $summary
    else .findings[] | \"\\(.code): \\(.message | gsub(\"\\\\s+\"; \" \"))\" end"
}

# show_all: the same for each report of the format, so that none goes unchecked.
show_all() {
  local path
  for path in "$reports/$format"/*; do show "${path##*/}" | sed "s/^/${path##*/} /"; done
}

# failures FILE: the failing cases, a line each.
failures() { facts "$1" '.failures[] | "\(.name): \(.message | gsub("\\s+"; " "))"'; }

# lines LINE...: shows the report that has these lines.
lines() { printf '%s\n' "$@" | show -; }
