# The policy of the team `stet`, for `stet team apply`: the server's administrators, and the common pool.
team: stet
members:
  admin: [administer]
  k8s:system:serviceaccount:stet:stet-edit: {queues: [coder]}
  k8s:system:serviceaccount:stet:stet-evidence: {queues: [ci]}
