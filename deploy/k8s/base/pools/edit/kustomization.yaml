# Agents, which change the subject. They get the models' keys, and the internet.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../worker]
nameSuffix: -edit
labels:
  - {pairs: {stet/pool: edit}, includeSelectors: true}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --queue=coder}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --pass-env=ANTHROPIC_API_KEY}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --pass-env=OPENAI_API_KEY}
      - op: add
        path: /spec/template/spec/containers/0/envFrom
        value: [{secretRef: {name: stet-model-keys, optional: true}}]
  - target: {kind: NetworkPolicy}
    patch: |
      - op: add
        path: /spec/egress/-
        value:
          to:
            - ipBlock:
                cidr: 0.0.0.0/0
                except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
          ports: [{port: 443}]
  # Every node gives the same counts, and so each team's is taken once.
  - target: {kind: ScaledObject}
    patch: |
      - op: add
        path: /spec/triggers/0/metadata/query
        value: >-
          sum(max by (__name__, team) ({__name__=~"stet_queue_(waiting|running)_tasks",
          namespace="stet", queue="coder", pool="common"})) or 0 * max(stet_ready{namespace="stet"} == 1)
