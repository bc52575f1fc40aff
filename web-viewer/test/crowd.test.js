// A crowd in the 3D view.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Person } from "./person.js";
import { assertNear, suite } from "./suite.js";

const parade = fileURLToPath(new URL("parade.isq", import.meta.url));
const small = { viewport: { width: 1000, height: 560 } };

const pass = (bench, sessionId, duration) =>
  bench.call("Advance", { sessionId, duration, selection: { eventsOnly: true } });

/** The point that a name stands over, once that is elsewhere than it was. */
async function placeOf(person, part, before) {
  const tag = person.part(part);
  await (before ? tag.and(person.page.locator(`:not([style=${JSON.stringify(before.style)}])`)) : tag).waitFor();
  const { x, y, width, height } = await tag.boundingBox();
  return { x: x + width / 2, y: y + height, style: await tag.getAttribute("style") };
}

suite("crowd", {
  async "a crowd comes as arrays, and one of it is clicked, questioned and followed"(bench) {
    const watcher = await Person.upload(bench, parade, { ...small, reducedMotion: "reduce" });
    const { page, session: id } = watcher;
    const sizes = [];
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => sizes.push(payload.length)));
    await page.reload();
    const flag = await placeOf(watcher, "flag");
    sizes.length = 0;
    await pass(bench, id, 1);
    assert.ok((await placeOf(watcher, "flag", flag)).x > flag.x, "they march to the right");
    const [packed, largest] = [400 * 3 * 4, Math.max(...sizes)];
    assert.ok(largest > packed && largest < packed + 1000, `${largest} bytes are 400 positions and little else`);

    const view = await watcher.middleOf(page.getByRole("application", { name: "The scene in 3D" }));
    await page.mouse.click(view.x, view.y);
    const path = await page.locator(".part-head code").textContent();
    assert.match(path, /^marcher\[\d+\]$/);
    const there = await placeOf(watcher, path);
    assert.ok(Math.hypot(there.x - view.x, there.y - view.y) < 30, "it is the one under the pointer");
    const position = page.locator(`[data-variable="${path}.position"]`);
    await position.getByText(new RegExp(`^${await bench.read(id, `${path}.position[1]`)} m,`)).waitFor();
    await position.getByRole("button", { name: /^Why/ }).click();
    await watcher.sees(/another period of/);

    await watcher.press("Follow");
    await placeOf(watcher, path, there);
    await pass(bench, id, 40);
    await watcher.tab("Parts");
    await position.getByText(new RegExp(`^${await bench.read(id, `${path}.position[1]`)} m,`)).waitFor();
    assertNear((await placeOf(watcher, path)).x, view.x, 2);

    await watcher.press("Schematic");
    await watcher.sees("400 × marcher");
  },

  async "the camera goes after a crowd that leaves the view"(bench) {
    const watcher = await Person.upload(bench, parade, { ...small, reducedMotion: "reduce" });
    await watcher.page.getByRole("button", { name: "Follow", pressed: false }).waitFor();
    await pass(bench, watcher.session, 60);
    await watcher.page.getByRole("button", { name: "Follow", pressed: true }).waitFor();
    await watcher.part("flag").waitFor();
  },
});
