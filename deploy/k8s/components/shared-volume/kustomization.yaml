# Artifacts on a volume that all nodes mount.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [claim.yaml]
patches:
  - target: {kind: StatefulSet}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --artifacts=/var/lib/stet-shared/artifacts}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: artifacts, mountPath: /var/lib/stet-shared}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: artifacts, persistentVolumeClaim: {claimName: stet-artifacts}}
