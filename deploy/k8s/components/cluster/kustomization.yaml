# Three nodes on Kafka. The overlay sets STET_KAFKA, gives the volume `kafka` its files, and adds a store.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: stet-settings
    behavior: merge
    literals: [STET_TOPIC=stet, STET_KAFKA_CONFIG=/etc/stet/kafka/settings]
patches:
  - target: {kind: StatefulSet}
    patch: |
      - {op: replace, path: /spec/replicas, value: 3}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: kafka, mountPath: /etc/stet/kafka, readOnly: true}
  - target: {kind: NetworkPolicy, labelSelector: app.kubernetes.io/component=server}
    patch: |
      - {op: add, path: /spec/egress/-, value: {ports: [{port: 9092, endPort: 9098}]}}
