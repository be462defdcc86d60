apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: stet}
spec:
  scaleTargetRef: {name: stet}
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-server.monitoring.svc
        # A pod for as many tasks as it has --slots.
        threshold: "2"
        # With no node ready a query gives nothing, and the pool is to keep its size.
        ignoreNullValues: "false"
