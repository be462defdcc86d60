apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: stet-artifacts, namespace: stet}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 100Gi}}
