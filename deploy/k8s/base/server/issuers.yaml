# A service account signs in as k8s:system:serviceaccount:NAMESPACE:NAME.
k8s:
  # This must be what `kubectl get --raw /.well-known/openid-configuration` gives.
  issuer: https://kubernetes.default.svc.cluster.local
  audience: stet
  keys: https://kubernetes.default.svc/openid/v1/jwks
  ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
  token_file: /var/run/secrets/kubernetes.io/serviceaccount/token
