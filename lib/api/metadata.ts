/** What the engine takes as a resource's `metadata`. Lengths are in UTF-16 units. */
export const METADATA_LIMITS = { pairs: 16, key: 64, value: 512 } as const;

/**
 * A session does not name its trigger, and a trigger's history is deleted with it. So `apply` puts
 * the name in this key of the sessions' metadata, which no plan or export shows.
 */
export const TRIGGER_NAME_KEY = "ork_trigger";

/** In the metadata of the runs that an eval makes: `eval` for a case's, and `judge` for a judge's. */
export const ROLE_KEY = "ork_role";
