// Anything that a server writes in an error may echo a secret, so only registered codes are shown.
const REGISTERED_CODES = new Set([
  "access_denied",
  "account_selection_required",
  "consent_required",
  "insufficient_scope",
  "interaction_required",
  "invalid_client",
  "invalid_client_metadata",
  "invalid_grant",
  "invalid_redirect_uri",
  "invalid_request",
  "invalid_scope",
  "invalid_software_statement",
  "invalid_target",
  "invalid_token",
  "login_required",
  "server_error",
  "temporarily_unavailable",
  "unapproved_software_statement",
  "unauthorized_client",
  "unsupported_grant_type",
  "unsupported_response_type",
]);

/** ` (invalid_grant)` to follow a message, or nothing. */
export function codeSuffix(code: unknown): string {
  return typeof code === "string" && REGISTERED_CODES.has(code) ? ` (${code})` : "";
}
