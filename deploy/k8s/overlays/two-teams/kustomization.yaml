# Two teams, each with a namespace. For a cluster, put ../strimzi or ../existing-kafka for the base.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base, payments, search]
