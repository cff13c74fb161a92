/** What the engine takes as a resource's `metadata`. Lengths are in UTF-16 units. */
export const METADATA_LIMITS = { pairs: 16, key: 64, value: 512 } as const;
