apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, services.yaml, network.yaml]
labels:
  - pairs: {app.kubernetes.io/name: stet, app.kubernetes.io/component: server}
    includeSelectors: true
configMapGenerator:
  - name: stet-settings
    literals: [STET_LIMITS=]
  - name: stet-issuers
    files: [issuers.yaml]
