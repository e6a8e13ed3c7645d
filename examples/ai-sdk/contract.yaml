version: 1.2
system:
  name: support-agent
  purpose: Answers questions about orders, and refunds them
lifecycle:
  mode: request-response
  initiation: human-only
permissions:
  - shop:orders:read
  - shop:refund
side_effects:
  - type: refund
    resource: shop
    irreversible: true
approvals:
  - action: shop:refund
    condition: amount > 100
guardrails:
  budgets: { side_effects_per_window: 20, window: 1h }
recovery: { strategy: human_escalation }
replay: { mode: prohibited }
observability: { level: audit }
risk: { level: medium }
x-aclint:
  sources: [agent.js]
  tools:
    lookUp: shop:orders:read
    refund: shop:refund
    erase: false
