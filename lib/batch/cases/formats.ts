export const CASE_FORMATS = ["jsonl", "json", "yaml", "csv", "tsv", "xlsx", "text"] as const;
export type CaseFormat = typeof CASE_FORMATS[number];
