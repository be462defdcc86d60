approver: lead
evidence: {lint: {from: lint, format: exit}}
claims: {linted: evidence.lint.code == 0}
