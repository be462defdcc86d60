# This team has its own agents, and takes its evidence from the common pool.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stet-search
resources: [namespace.yaml, ../../../base/pools/edit]
patches:
  - target: {kind: Deployment}
    patch: |
      kind: Deployment
      metadata: {name: any}
      spec: {template: {spec: {containers: [{name: worker, env: [{name: STET_TEAM, value: search}]}]}}}
  - target: {kind: ScaledObject}
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: >-
          sum(max by (__name__, team) ({__name__=~"stet_queue_(waiting|running)_tasks",
          namespace="stet", queue="coder", team="search"})) or 0 * max(stet_ready{namespace="stet"} == 1)
