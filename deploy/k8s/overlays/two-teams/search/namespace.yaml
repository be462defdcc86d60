apiVersion: v1
kind: Namespace
metadata:
  name: stet-search
  labels:
    pod-security.kubernetes.io/enforce: restricted
    stet/client: "true"
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: workers}
spec:
  hard: {requests.cpu: "20", requests.memory: 40Gi}
