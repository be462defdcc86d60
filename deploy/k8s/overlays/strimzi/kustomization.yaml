# Three nodes, on three brokers that Strimzi runs beside them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stet
resources: [../../base, kafka.yaml]
components: [../../components/cluster, ../../components/shared-volume]
configMapGenerator:
  - name: stet-settings
    behavior: merge
    literals: ["STET_KAFKA=log-kafka-bootstrap.stet.svc:9093"]
  - name: stet-kafka
    files: [settings]
patches:
  - target: {kind: StatefulSet}
    patch: |
      - op: add
        path: /spec/template/spec/volumes/-
        value:
          name: kafka
          projected:
            sources:
              - configMap: {name: stet-kafka}
              - secret: {name: log-cluster-ca-cert, items: [{key: ca.crt, path: ca.crt}]}
              - secret:
                  name: stet-node
                  items: [{key: user.crt, path: user.crt}, {key: user.key, path: user.key}]
  # Strimzi's own pods meet `restricted` only if its operator is set up for that.
  - target: {kind: Namespace}
    patch: |
      - {op: replace, path: /metadata/labels/pod-security.kubernetes.io~1enforce, value: baseline}
