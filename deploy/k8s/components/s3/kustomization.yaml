# Artifacts in S3. The Secret `stet-s3` has ARTIFACTS=s3://BUCKET/PREFIX, and the AWS_ variables.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: StatefulSet}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --artifacts=$(ARTIFACTS)}
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: stet-s3}}}
