# The commands that give evidence. No agent runs here, and they reach only the server.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../worker]
nameSuffix: -evidence
labels:
  - {pairs: {stet/pool: evidence}, includeSelectors: true}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --queue=ci}
  - target: {kind: ScaledObject}
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: >-
          sum(max by (__name__, team) ({__name__=~"stet_queue_(waiting|running)_tasks",
          namespace="stet", queue="ci", pool="common"})) or 0 * max(stet_ready{namespace="stet"} == 1)
