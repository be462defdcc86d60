# Roles of AWS, from mock_aws.py: `source "$REPOSITORY/tests/support/aws.sh"`, after cluster.sh.

unset "${!AWS_@}"
export no_proxy='*'

# mock_aws: starts it at $aws, with its files in aws/.
mock_aws() {
  mkdir aws
  echo 3600 >aws/life
  identity hush+first
  "$REPOSITORY/tests/support/mock_aws.py" aws >aws/url 2>aws/log &
  await 'test -s aws/url' || cat aws/log
  aws=$(<aws/url)
}

# identity TOKEN: replaces the pod's token, as the kubelet does. The mock takes no other from now on.
identity() { echo "$1" | tee aws/token >token.new && mv token.new token; }

# by_sts COMMAND..., by_container COMMAND...: runs a command or a function with that source of keys.
by_sts() {
  AWS_ENDPOINT_URL_STS=$aws/sts AWS_WEB_IDENTITY_TOKEN_FILE=$PWD/token AWS_ROLE_ARN=arn:aws:iam::1:role/stet "$@"
}
by_container() {
  AWS_CONTAINER_CREDENTIALS_FULL_URI=$aws/container AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=$PWD/token "$@"
}

# seen: what the mock has done since the last call, without repeats.
seen() { mv aws/events aws/seen && awk '!said[$0]++' aws/seen; }
