import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { startBench } from "./bench.js";

/** Tests that share a server and a browser. Each also fails if a page has an uncaught error, or calls another site. */
export function suite(name, tests, options) {
  describe(name, () => {
    let bench;
    before(async () => (bench = await startBench(options)));
    after(() => bench?.stop());
    for (const [fact, test] of Object.entries(tests)) {
      it(fact, async () => {
        let faults;
        try {
          await test(bench);
        } catch (error) {
          await bench.photograph(fact);
          throw error;
        } finally {
          faults = await bench.clear();
        }
        assert.deepEqual(faults, []);
      });
    }
  });
}

export function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}
