apiVersion: v1
kind: Service
metadata: {name: stet}
spec:
  ports:
    - {name: api, port: 7838, targetPort: api, appProtocol: https}
---
# A node owns partitions before its probe has seen that, and the others must find it by then.
apiVersion: v1
kind: Service
metadata: {name: stet-nodes}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - {name: api, port: 7838, targetPort: api, appProtocol: https}
