- id: aclint
  name: aclint
  description: Lint Agent Contracts.
  entry: aclint --skip-unrelated
  language: node
  files: (?i)((^|[/.])contract\.(ya?ml|json)|\.([cm]?[jt]s|[jt]sx))$
  # One process, so that there is one report.
  require_serial: true
