import { readWireCases, testWireCases } from "../support/wire_cases.ts";

testWireCases(readWireCases("hosted.jsonl"));
