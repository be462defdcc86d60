team: search
members:
  admin: [administer]
  k8s:system:serviceaccount:stet-search:stet-edit: {queues: [coder]}
queues:
  coder: {}
  ci: {share: 1}
