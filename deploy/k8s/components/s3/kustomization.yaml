# Artifacts in S3. The Secret `stet-s3` has ARTIFACTS=s3://BUCKET/PREFIX, and the AWS_ variables.
# With a role for the service account `stet`, it needs no key.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: StatefulSet}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --artifacts=$(ARTIFACTS)}
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: stet-s3}}}
  # The agent of EKS Pod Identity. STS is on port 443, which is open already.
  - target: {kind: NetworkPolicy, labelSelector: app.kubernetes.io/component=server}
    patch: |
      - op: add
        path: /spec/egress/-
        value:
          to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
          ports: [{port: 80}]
