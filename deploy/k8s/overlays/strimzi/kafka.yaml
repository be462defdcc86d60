apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: log}
spec:
  kafka:
    listeners:
      - name: tls
        port: 9093
        type: internal
        tls: true
        authentication: {type: tls}
        networkPolicyPeers:
          - podSelector:
              matchLabels: {app.kubernetes.io/name: stet, app.kubernetes.io/component: server}
    authorization: {type: simple}
    config:
      auto.create.topics.enable: false
      # The topic is all of Stet's history, and is to outlive its KafkaTopic.
      delete.topic.enable: false
      default.replication.factor: 3
      offsets.topic.replication.factor: 3
      min.insync.replicas: 2
  entityOperator: {topicOperator: {}, userOperator: {}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: brokers
  labels: {strimzi.io/cluster: log}
spec:
  replicas: 3
  roles: [controller, broker]
  storage:
    type: jbod
    volumes:
      - {id: 0, type: persistent-claim, size: 100Gi, kraftMetadata: shared, deleteClaim: false}
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}
  template:
    pod:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {strimzi.io/name: log-kafka}}
---
# A node that made the topic while a broker was away would give it too few replicas.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: stet
  labels: {strimzi.io/cluster: log}
spec:
  partitions: 16
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: -1
    retention.bytes: -1
    min.insync.replicas: 2
    unclean.leader.election.enable: false
    max.message.bytes: 1843200
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: stet-node
  labels: {strimzi.io/cluster: log}
spec:
  authentication: {type: tls}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: stet}
        operations: [Describe, DescribeConfigs, Read, Write]
      - resource: {type: group, name: stet.stet}
        operations: [Read]
