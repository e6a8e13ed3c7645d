- id: aclint
  name: aclint
  description: Lint Agent Contracts.
  entry: aclint
  language: node
  files: (?i)(^|[/.])contract\.(ya?ml|json)$
  # One process, so that there is one report.
  require_serial: true
