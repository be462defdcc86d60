apiVersion: v1
kind: Namespace
metadata:
  name: stet
  labels:
    pod-security.kubernetes.io/enforce: restricted
    stet/client: "true"
