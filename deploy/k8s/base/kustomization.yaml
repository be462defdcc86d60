# One server, with its log on its volume, and the common pool. docs/kubernetes.md says what it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stet
resources: [namespace.yaml, server, pools]
