import assert from "node:assert/strict";
import { total } from "./cart.ts";

Deno.test("a total has whole cents", () => assert.equal(total([0.1, 0.2]), 0.3));
