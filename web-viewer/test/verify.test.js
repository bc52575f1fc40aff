import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Person } from "./person.js";
import { assertNear, suite } from "./suite.js";

const crossing = fileURLToPath(new URL("crossing.isq", import.meta.url));

suite("verification", {
  async "a counterexample is replayed by a click, up to the same violation"(bench) {
    const instructor = await Person.upload(bench, crossing);
    const { page, session: original } = instructor;
    await instructor.tab("Task");
    await instructor.sees("Holds so far, margin 4.5 m", "Properties");

    await page.getByRole("tab", { name: "Ask", exact: true }).click();
    await page.getByLabel("Question").fill("verify varying { second.delay = 1..4 s } for 8 s");
    await page.keyboard.press("Enter");
    await instructor.sees("Can be violated", "Answer");
    await instructor.sees("runs, which is no proof", "Answer");
    await instructor.press("Replay it");

    await page.waitForURL((url) => !url.hash.includes(original));
    await instructor.sees("Violated at 0:05", "Properties");
    await instructor.sees("Property violated: apart", "Timeline");
    const places = await Promise.all(["first.x", "second.x"].map((path) => bench.read(instructor.session, path)));
    assertNear(Math.max(...places.map(Math.abs)), 0.5, 1e-6);
    assert.equal(await bench.read(original, "second.delay"), 1);
  },

  async "the race's collision is found and replayed"(bench) {
    const instructor = await Person.start(bench, "race", "Instruct");
    const { page, session: original } = instructor;
    await page.getByRole("tab", { name: "Ask", exact: true }).click();
    await page.getByLabel("Question").fill("verify apart for 15 s");
    await page.keyboard.press("Enter");
    await instructor.press("Replay it");

    await page.waitForURL((url) => !url.hash.includes(original));
    await instructor.sees("Property violated: apart", "Timeline");
    // The corner after the first side is at (60 m, 0).
    assertNear(await bench.read(instructor.session, "slow.x"), 60, 0.1);
  },

  async "a violation is announced to those who see its property"(bench) {
    const instructor = await Person.upload(bench, crossing);
    const guard = await Person.join(bench, await instructor.linkFor("guard"), "Ann");
    await guard.sees("Apart", "Properties");
    await bench.call("Act", { sessionId: instructor.session, statements: "second.x := -5 m" });
    await bench.call("Advance", { sessionId: instructor.session, duration: 7 });
    await guard.sees("Violated at 0:05, margin −0.5 m", "Properties");
    assert.equal(await guard.region("Properties").getByText("Slow").count(), 0);
    assert.equal(await guard.button("Verify").count(), 0);

    await instructor.press("Why?");
    await instructor.sees("The property apart was violated", "Answer");
  },
});
