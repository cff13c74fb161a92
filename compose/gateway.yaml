# Written by `ork local start`, which replaces it each time. The gateway fills in the {braces}.
server:
  listen: "0.0.0.0:8090"
  admin_listen: "0.0.0.0:9099"

# A caller is a session, and proves it with a token that Registry signed.
identity:
  scope_dims:
    - workspace_id
    - session_id
    - org_id
    - llm_routes
    - llm_models
    - mcp_server_names
    - vault_ids
    - credential_ids
  validators:
    - name: orca-session-jwt
      kind: jwt
      static_public_key_pem: /etc/orca-gateway/session-jwt-pub.pem
      issuers: [orca-registry]
      audiences: [ai-gateway]
      scope_from:
        jwt_claims:
          workspace_id: workspace_id
          session_id: session_id
          org_id: org_id
          llm_routes: llm_routes
          llm_models: llm_models
          mcp_server_names: mcp_server_names
          vault_ids: vault_ids
          credential_ids: credential_ids

# Provider keys come from the container's environment, and MCP credentials from Registry.
vaults:
  - { name: openai_api_key, resolver: env, env_var: OPENAI_API_KEY }
  - { name: deepseek_api_key, resolver: env, env_var: DEEPSEEK_API_KEY }
  - { name: anthropic_api_key, resolver: env, env_var: ANTHROPIC_API_KEY }
  - name: registry-vaults
    resolver: http
    url_template: "http://registry:8081/internal/v1/workspaces/{scope.workspace_id}/sessions/{scope.session_id}/vault-credentials/{credential_id}/resolve"
    bearer_token_file: /run/secrets/internal-token
    timeout_ms: 5000
    cache: { default_ttl_secs: 300, max_entries: 1024 }

destinations:
  openai-responses:
    kind: openai
    base_url: https://api.openai.com/v1
    credentials: { vault: openai_api_key }
  deepseek-chat:
    kind: openai_compatible
    base_url: https://api.deepseek.com
    credentials: { vault: deepseek_api_key }
  anthropic-proxy:
    kind: anthropic
    base_url: https://api.anthropic.com
    credentials: { vault: anthropic_api_key }
  "*":
    kind: mcp
    credentials: { vault: registry-vaults }
    destination_resolver:
      kind: http
      url_template: "http://registry:8081/internal/v1/workspaces/{scope.workspace_id}/sessions/{scope.session_id}/mcp-destination/resolve"
      bearer_token_file: /run/secrets/internal-token
      timeout_ms: 5000
      # With no private host allowed, an MCP server has to be public and use HTTPS.
      egress_policy:
        allowed_private_hosts: []
        dns_timeout_ms: 2000
        connect_timeout_ms: 5000

routes:
  - name: llm-responses
    match: { path: /v1/responses }
    strategy: { mode: fallback, targets: [{ destination: openai-responses }] }
  - name: llm-chat
    match: { path: /v1/chat/completions }
    strategy: { mode: fallback, targets: [{ destination: deepseek-chat }] }
  - name: llm-messages
    match: { path: /v1/messages }
    strategy: { mode: fallback, targets: [{ destination: anthropic-proxy }] }
    idempotency_safe: true
  - name: mcp-forward
    match: { path: /v1/mcp }
    strategy: { mode: fallback, targets: [{ destination: "*" }] }
    idempotency_safe: true

# A session may use only the models, routes, MCP servers and credentials that its token names.
plugins:
  authorizers:
    - name: session-mcp-allowlist
      kind: yaml_acl
      required: true
      failure_mode: deny
      rules:
        - effect: allow
          action: invoke
          resource: { kind: model, provider: openai }
          conditions:
            - resource_name_in_scope_list: { scope: llm_models }
        - effect: allow
          action: invoke
          resource: { kind: model, provider: anthropic }
          conditions:
            - resource_name_in_scope_list: { scope: llm_models }
        - effect: allow
          action: invoke
          resource: { kind: model, provider: openai_compatible }
          conditions:
            - resource_name_in_scope_list: { scope: llm_models }
        - effect: allow
          action: invoke
          resource: { kind: route }
          conditions:
            - resource_name_in_scope_list: { scope: llm_routes }
        - effect: allow
          action: mcp
          resource: { kind: mcp_server, header: X-Orca-Backend }
          conditions:
            - header_in_scope_list: { header: X-Orca-Backend, scope: mcp_server_names }
            - header_in_scope_list:
                header: X-Orca-Credential-Id
                scope: credential_ids
                if_missing: allow
