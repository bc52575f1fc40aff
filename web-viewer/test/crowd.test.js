// A crowd in the 3D view.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Person } from "./person.js";
import { assertNear, suite } from "./suite.js";

const parade = fileURLToPath(new URL("parade.isq", import.meta.url));
const small = { viewport: { width: 1000, height: 560 } };

const shuttle = `scenario Shuttle {
  discrete x = 0 m
  every 0.25 s { x := 3 m - x }
  ball: Ball(place = [x, 0 m, 0 m])
  solids { box [-8, -8, -0.1], [8, 8, 0]; sphere [x, 6 m, 0 m] radius 50 cm }
}
part Ball { input place: m[3] = 0; solids { caption place } }`;

const kennel = `part Dog { discrete sitting = false }
scenario Kennel {
  rex: Dog
  input bowl: m[3] = 0
  action sit() { agent Dog; actor.sitting := true }
}`;

const fileOf = (text) => ({ name: "model.isq", mimeType: "text/plain", buffer: Buffer.from(text) });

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
    await position.getByText(new RegExp(`^${await bench.read(id, `${path}.position[1]`)}\\sm,`)).waitFor();
    await position.getByRole("button", { name: /^Why/ }).click();
    await watcher.sees(/another period of/);

    await watcher.press("Follow");
    await placeOf(watcher, path, there);
    await pass(bench, id, 40);
    await watcher.tab("Parts");
    await position.getByText(new RegExp(`^${await bench.read(id, `${path}.position[1]`)}\\sm,`)).waitFor();
    assertNear((await placeOf(watcher, path)).x, view.x, 2);

    await watcher.press("Schematic");
    await watcher.part("marcher[1]").waitFor();
    assert.equal(await page.locator('.schematic [data-part^="marcher"]').count(), 1);
  },

  async "what jumps between two places is seen on its way"(bench) {
    const watcher = await Person.upload(bench, fileOf(shuttle), small);
    await watcher.page.getByRole("button", { name: "Follow", pressed: true }).waitFor();
    await watcher.press("Show the whole plant");
    await watcher.page.getByRole("button", { name: "Follow", pressed: false }).waitFor();
    await watcher.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(drawn)));
    const first = await placeOf(watcher, "ball");
    await pass(bench, watcher.session, 0.25);
    const second = await placeOf(watcher, "ball", first);
    await watcher.press("Run");
    await watcher.page.waitForFunction(
      ([left, right]) => {
        const { x, width } = document.querySelector('[data-part="ball"]').getBoundingClientRect();
        return x + width / 2 > left + 3 && x + width / 2 < right - 3;
      },
      [first.x, second.x],
    );
    await watcher.press("Freeze");
    await watcher.page.locator(`[style="${first.style}"], [style="${second.style}"]`).waitFor();
  },

  async "one with no body has the only creature act, and types a place"(bench) {
    const keeper = await Person.upload(bench, fileOf(kennel));
    await keeper.tab("Task");
    await keeper.press("Sit");
    await bench.until(keeper.session, "rex.sitting");
    await keeper.page.getByRole("textbox", { name: /bowl/i }).fill("2, -1, 30 cm");
    await keeper.press("Set");
    await bench.until(keeper.session, "norm(bowl - [2 m, -1 m, 0.3 m]) < 1 mm");
  },

  async "the camera goes after a crowd that leaves the view"(bench) {
    const watcher = await Person.upload(bench, parade, { ...small, reducedMotion: "reduce" });
    await watcher.page.getByRole("button", { name: "Follow", pressed: false }).waitFor();
    await pass(bench, watcher.session, 60);
    await watcher.page.getByRole("button", { name: "Follow", pressed: true }).waitFor();
    const now = await placeOf(watcher, "flag");

    await watcher.press("Show the whole plant");
    await watcher.part("flag").waitFor({ state: "detached" });
    await watcher.page.locator(".scrubber").getByRole("slider").fill("0");
    assert.ok((await placeOf(watcher, "flag")).style !== now.style, "in the past it is on the floor");
  },
});
