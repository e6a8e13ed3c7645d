version: 1.2
system:
  name: release-tools
  purpose: Reports on a service, and deploys it
lifecycle:
  mode: request-response
  initiation: agent
permissions:
  - cluster:read
  - cluster:deploy
side_effects:
  - type: deploy
    resource: cluster
    irreversible: true
approvals:
  - action: cluster:deploy
    approver: release_manager
guardrails:
  rate_limit: { max_calls_per_minute: 60 }
recovery: { strategy: rollback }
replay: { mode: idempotent }
observability: { level: audit }
risk: { level: high }
x-aclint:
  sources: [server.js]
  tools:
    status: cluster:read
    deploy: cluster:deploy
    destroy: false
