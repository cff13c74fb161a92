# Every field and spelling of the first manifest format. Later releases must go on reading it, so
# add to this folder rather than editing it.
kind: Environment
name: ci
description: For CI.
metadata: { team: platform }
config:
  type: cloud
  networking:
    type: limited
    allowed_hosts: [example.com]
    allow_mcp_servers: true
    allow_package_managers: false
  packages: { type: packages, apt: [git], cargo: [], gem: [], go: [], npm: [zod], pip: [] }
---
kind: Environment
name: own
config: { type: self_hosted }
scope: account
---
kind: Skill
display_title: Notes
path: notes
---
kind: Guardrail
name: strict
description: Keeps tools in check.
enabled: true
scope: explicit
phases: [tool_call]
rule: { kind: expression, expression: "true", on_false: ask, reason: Check first. }
metadata: { team: platform }
---
kind: Agent
name: helper
description: Helps.
model: { id: claude-sonnet-4-6, provider: anthropic, speed: standard, effort: low }
system_file: helper.md
tools:
  - type: agent_toolset
    default_config: { enabled: false }
    configs: { bash: { enabled: true, permission_policy: { type: always_ask } } }
  - type: mcp_toolset
    mcp_server_name: git
    configs: [{ name: push, enabled: false }]
  - type: custom
    name: look_up
    description: Finds a page.
    input_schema: { type: object, properties: { title: { type: string } } }
mcp_servers: [{ type: url, name: git, url: "https://git.example/mcp" }]
skills:
  - { type: custom, skill_id: Notes, version: latest }
  - { type: anthropic, skill_id: pdf }
guardrail_ids: [strict]
metadata: { team: platform }
---
kind: Agent
name: lead
model: { id: claude-sonnet-4-6, effort: { type: max } }
system: Delegate.
tools: [{ type: agent_toolset_20260401 }]
multiagent:
  type: coordinator
  agents: [helper, { type: agent, id: critic, version: 1 }, { type: self }]
---
kind: Trigger
name: nightly
agent: { type: agent, id: lead }
session_mode: SESSION_PER_EVENT
source: { type: cron, schedule: "0 2 * * *", timezone: Europe/Paris, payload: Report. }
session:
  environment_id: ci
  title_template: "${trigger.name}"
  vault_ids: [tools]
  metadata: { team: platform }
replicas: 1
paused: true
