# It has no role. Every service account may read the keys that sign the others' tokens.
apiVersion: v1
kind: ServiceAccount
metadata: {name: stet}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: stet}
spec:
  # Without Kafka a second replica would be another Stet, with a log of its own.
  replicas: 1
  serviceName: stet-nodes
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector: {matchLabels: {app.kubernetes.io/name: stet}}
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      serviceAccountName: stet
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: stet}}
      containers:
        - name: stet
          image: stet:0.1.0
          args:
            - serve
            - --listen=0.0.0.0:7838
            - --advertise=https://$(POD).stet-nodes.$(NAMESPACE).svc:7838
            - --metrics=0.0.0.0:9464
            - --tls-cert=/etc/stet/tls/tls.crt
            - --tls-key=/etc/stet/tls/tls.key
            - --tls-ca=/etc/stet/tls/ca.crt
            - --cluster-key=/etc/stet/cluster/key
            - --oidc=/etc/stet/issuers/issuers.yaml
            - --log-format=json
          envFrom:
            - configMapRef: {name: stet-settings}
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          ports:
            - {name: api, containerPort: 7838}
            - {name: metrics, containerPort: 9464}
          # /live answers while the log is being replayed, however long that takes.
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          # Every node is unready for a moment when another joins or leaves.
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 3
          # It serves on until the Service has stopped sending it callers.
          lifecycle:
            preStop: {sleep: {seconds: 5}}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/stet}
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/stet/tls, readOnly: true}
            - {name: cluster-key, mountPath: /etc/stet/cluster, readOnly: true}
            - {name: issuers, mountPath: /etc/stet/issuers, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: tls, secret: {secretName: stet-tls}}
        - {name: cluster-key, secret: {secretName: stet-cluster-key}}
        - {name: issuers, configMap: {name: stet-issuers}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: stet}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: stet}}
