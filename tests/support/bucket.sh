# A bucket whose answers a scenario can hold up: `source "$REPOSITORY/tests/support/bucket.sh"`.

unset "${!AWS_@}"
mkdir bucket
"$REPOSITORY/tests/support/slow_bucket.py" bucket >bucket/url 2>bucket/log &
await 'test -s bucket/url'
AWS_ENDPOINT_URL=$(<bucket/url)
export AWS_ENDPOINT_URL AWS_ACCESS_KEY_ID=made-up AWS_SECRET_ACCESS_KEY=made-up-as-well

# hold METHOD [FILE]: the next such request, for any object or that with this file's content, is
# carried out and not answered. `holding` waits for it, and `release` lets the answer go.
hold() { echo "$1 ${2:+$(sha256sum <"$2" | cut -c3-64)}" >bucket/next && mv bucket/next bucket/hold; }
holding() { await 'test -e bucket/held'; }
release() { rm -f bucket/held; }

# in_bucket LINE: how many objects have this line.
in_bucket() { grep -rlx -- "$1" bucket/objects | wc -l; }

# start_like RUN NEW FILE: the JSON that starts NEW on the base of RUN, which needs no upload.
start_like() {
  jq -nc --arg base "$(field "$1" .base)" --arg id "$2" --rawfile text "$3" \
    '{requestId: $id, $id, $base, definition: {files: [{path: "flow.yaml", $text}]}}'
}
