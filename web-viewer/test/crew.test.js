// The 3D view and the crew. Time passes in steps, since without a graphics card each picture is slow.

import assert from "node:assert/strict";
import { Person } from "./person.js";
import { assertNear, suite } from "./suite.js";

const sceneOf = (page) => page.getByRole("application", { name: "The scene in 3D" });

const pass = (bench, sessionId, duration) => bench.call("Advance", { sessionId, duration });

async function say(person, words) {
  await person.page.getByLabel("Instruction", { exact: true }).fill(words);
  await person.press("Say it");
}

/** Where a name stands in the view, once that is elsewhere than it was. */
async function placeOf(person, part, before) {
  const tag = person.part(part);
  await (before ? tag.and(person.page.locator(`:not([style=${JSON.stringify(before.style)}])`)) : tag).waitFor();
  const { x, y, width, height } = await tag.boundingBox();
  return { x: x + width / 2, y: y + height, style: await tag.getAttribute("style") };
}

suite("crew", {
  async "a guard obeys English, is taken over and walked, and goes back to his orders"(bench) {
    const commander = await Person.start(bench, "checkpoint", "Practise");
    const { page, session: id } = commander;
    const ann = commander.region("Ann");
    await commander.press("Freeze");
    await commander.button("Run").waitFor();
    await bench.call("Rewind", { sessionId: id, time: 0 });
    const atPost = await placeOf(commander, "ann");

    await commander.tab("Crew");
    await say(commander, "Bob, juggle");
    await commander.region("Instructions").locator('[data-tone="warning"]').waitFor();
    await say(commander, "Bob, when a driver is armed, raise the alarm");
    await commander
      .region("Bob")
      .getByRole("button", { name: /^Cancel: When .*raise the alarm/ })
      .click();
    await commander
      .region("Bob")
      .getByText(/raise the alarm/)
      .waitFor({ state: "detached" });

    await say(commander, "Bob, walk to the sandbags and then walk to the alarm");
    await commander.sees("Bob: walk to sandbags, then walk to alarm", "Instructions");
    const atLever = await placeOf(commander, "bob");
    await pass(bench, id, 1.5);
    assert.ok((await placeOf(commander, "bob", atLever)).x < atLever.x, "the sandbags are to the left");

    const bob = commander.region("Bob");
    await bob.getByRole("button", { name: "Take over" }).click();
    await bob.getByText("Waiting", { exact: true }).waitFor();
    const x = await bench.read(id, "bob.position[1]");
    await pass(bench, id, 1);
    assertNear(await bench.read(id, "bob.position[1]"), x, 1e-9);

    // Ann's post is at x = -1, and the road is in front of her and to the right.
    await page.mouse.click(atPost.x + 150, atPost.y + 130);
    await page
      .locator(".running")
      .getByText(/Walk to point/)
      .waitFor();
    await pass(bench, id, 8);
    assert.ok(await bench.read(id, "bob.position[2] < 2.5 m"), "he has come round the wall");

    await bob.getByRole("button", { name: "Hand back" }).click();
    await bob.getByText(/^Under way/).waitFor();
    await ann.getByRole("button", { name: "Take over" }).waitFor();
    await pass(bench, id, 12);
    assert.ok(await bench.read(id, "bob.position[2] > 3.2 m"), "he is behind the wall again");
  },

  async "an instructor acts as the body that it has taken over"(bench) {
    const instructor = await Person.start(bench, "lodge", "Instruct");
    const { page, session: id } = instructor;
    await instructor.tab("Crew");
    await instructor.region("Waiter").getByRole("button", { name: "Take over" }).click();
    await instructor.region("Waiter").getByRole("button", { name: "Crouch", exact: true }).click();
    await bench.until(id, "waiter.crouching");
    await pass(bench, id, 2);

    // A body is under its name.
    const cleo = await placeOf(instructor, "cleo");
    await page.mouse.click(cleo.x, cleo.y + 16);
    await page.locator(".part-head code").getByText("cleo", { exact: true }).waitFor();
    await bench.until(id, "waiter.task == cleo");
    await pass(bench, id, 8);
    assert.ok(await bench.read(id, "norm(waiter.position - cleo.position) < 1.2 m"), "he stands by her");
  },

  async "the view turns by keys, and gives way to the schematic"(bench) {
    const instructor = await Person.start(bench, "seal_crew", "Instruct");
    const { page } = instructor;
    const first = await placeOf(instructor, "ann");
    await sceneOf(page).press("ArrowLeft");
    const turned = await placeOf(instructor, "ann", first);
    await instructor.press("Show the whole plant");
    assertNear((await placeOf(instructor, "ann", turned)).x, first.x, 1);

    await instructor.press("Schematic");
    await instructor.select("suction");
    assert.equal(await sceneOf(page).count(), 0);
  },

  async "a plant with no solids has no 3D view, and loads none"(bench) {
    const { page } = await Person.start(bench, "tank", "Instruct");
    const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    assert.ok(loaded.some((name) => name.includes("viewer-")));
    assert.ok(!loaded.some((name) => name.includes("solid_view")));
    assert.equal(await page.getByRole("group", { name: "View" }).count(), 0);
  },
});
