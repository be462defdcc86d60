team: payments
members:
  admin: [administer]
  k8s:system:serviceaccount:stet-payments:stet-edit: {queues: [coder]}
  k8s:system:serviceaccount:stet-payments:stet-evidence: {queues: [ci]}
queues:
  coder: {}
  ci: {}
