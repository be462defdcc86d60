apiVersion: v1
kind: ServiceAccount
metadata: {name: stet}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stet}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: stet}}
  template:
    spec:
      serviceAccountName: stet
      # Its one token is for Stet, and the API server refuses it.
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than --drain, so that the worker can hand back what did not finish.
      terminationGracePeriodSeconds: 660
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: stet-worker:0.1.0
          args:
            - worker
            - --slots=2
            - --drain=10m
            - --label=pod=$(POD)
            - --log-format=json
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: STET_SERVER, value: "https://stet.stet.svc:7838"}
            - {name: STET_TEAM, value: stet}
            - {name: STET_TOKEN_FILE, value: /var/run/secrets/stet/token}
            - {name: STET_CA_FILE, value: /etc/stet/ca/ca.crt}
          resources:
            requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 5Gi}
            limits: {memory: 4Gi, ephemeral-storage: 20Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/stet}
            - {name: home, mountPath: /home/stet}
            - {name: tmp, mountPath: /tmp}
            - {name: token, mountPath: /var/run/secrets/stet, readOnly: true}
            - {name: ca, mountPath: /etc/stet/ca, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: ca, configMap: {name: stet-ca}}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: stet, expirationSeconds: 600}
