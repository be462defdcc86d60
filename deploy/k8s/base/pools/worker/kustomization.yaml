# What all pools have in common. Each adds a suffix, a label, its queues and its query.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, scaling.yaml, network.yaml]
configurations: [references.yaml]
labels:
  - pairs: {app.kubernetes.io/name: stet, app.kubernetes.io/component: worker}
    includeSelectors: true
