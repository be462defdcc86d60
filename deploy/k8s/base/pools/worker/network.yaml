apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: stet}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: stet}}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: stet}}
          # Kustomize would add the pool's own labels to a `matchLabels`.
          podSelector:
            matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [server]}]
      ports: [{port: 7838}]
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
        # No selector finds a resolver on the node: NodeLocal DNSCache, and Cloud DNS for GKE.
        - ipBlock: {cidr: 169.254.20.10/32}
        - ipBlock: {cidr: 169.254.169.254/32}
      ports: [{port: 53, protocol: UDP}, {port: 53}]
