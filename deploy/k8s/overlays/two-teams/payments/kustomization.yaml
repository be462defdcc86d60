# This team has both pools to itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stet-payments
resources: [namespace.yaml, ../../../base/pools]
patches:
  - target: {kind: Deployment}
    patch: |
      kind: Deployment
      metadata: {name: any}
      spec: {template: {spec: {containers: [{name: worker, env: [{name: STET_TEAM, value: payments}]}]}}}
  - target: {kind: ScaledObject, name: stet-edit}
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: >-
          sum(max by (__name__, team) ({__name__=~"stet_queue_(waiting|running)_tasks",
          namespace="stet", queue="coder", team="payments"})) or 0 * max(stet_ready{namespace="stet"} == 1)
  - target: {kind: ScaledObject, name: stet-evidence}
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: >-
          sum(max by (__name__, team) ({__name__=~"stet_queue_(waiting|running)_tasks",
          namespace="stet", queue="ci", team="payments"})) or 0 * max(stet_ready{namespace="stet"} == 1)
