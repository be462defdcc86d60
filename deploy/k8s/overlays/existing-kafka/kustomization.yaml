# Three nodes on brokers that you have. The Secret `stet-kafka` has librdkafka's `settings`, and the
# files that those name under /etc/stet/kafka.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/cluster, ../../components/s3]
configMapGenerator:
  - name: stet-settings
    behavior: merge
    literals: ["STET_KAFKA=kafka.example.com:9093"]
patches:
  - target: {kind: StatefulSet}
    patch: |
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: kafka, secret: {secretName: stet-kafka}}}
