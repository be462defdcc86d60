apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: stet}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: stet}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {stet/client: "true"}}
      ports: [{port: 7838}]
    # This port takes no token, and names every team.
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
      ports: [{port: 9464}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: stet}}
      ports: [{port: 7838}]
    # DNS; and the API server, other issuers, S3 and webhooks, whose addresses differ by cluster.
    - ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 443}, {port: 6443}]
