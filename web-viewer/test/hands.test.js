// The schematic by keyboard and by touch, and as a map.

import assert from "node:assert/strict";
import { tablet } from "./bench.js";
import { gridNetwork } from "./network.js";
import { Person } from "./person.js";
import { assertNear, suite } from "./suite.js";

/** Presses a key until the focus is on an element. */
async function keyTo(page, key, target) {
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press(key);
  }
  assert.fail(`${key} never reaches ${target}`);
}

/** Puts fingers down, moves each by its offset, and lifts them. */
async function swipe(page, ...fingers) {
  const screen = await page.context().newCDPSession(page);
  const at = (share) => fingers.map(({ x, y, dx, dy }, id) => ({ x: x + share * dx, y: y + share * dy, id }));
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
  for (const share of [0.3, 0.6, 1])
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(share) });
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

suite("hands", {
  async "the pipe comes out and goes back by the keyboard alone"(bench) {
    const trainee = await Person.start(bench, "pipeline", "Practise");
    const { page, session: id } = trainee;
    const use = async (target, key = "Tab") => {
      await keyTo(page, key, target);
      await page.keyboard.press("Enter");
    };
    await keyTo(page, "Tab", page.locator('[data-part][tabindex="0"]'));
    await keyTo(page, "ArrowRight", trainee.part("inlet"));
    for (let presses = 0; presses < 10; presses++) await page.keyboard.press("-");
    await bench.until(id, "inlet.opening == 0");
    await trainee.part("inlet").and(page.locator('[aria-description*="opening: 0 %"]')).waitFor();

    await use(trainee.part("outlet"), "ArrowRight");
    await use(trainee.button("Close outlet valve"));
    await bench.until(id, "outlet.opening == 0");
    await page.keyboard.press("Escape");
    await use(trainee.part("pipe"), "ArrowLeft");
    await use(trainee.button("Take it out"));
    await trainee.sees("Score 100");
    await use(trainee.button("Put it back"));
    await bench.until(id, "connected(inlet.b, pipe.a) and connected(pipe.b, outlet.a)");
  },

  async "fingers turn a valve, part and make a joint, pan and zoom"(bench) {
    const trainee = await Person.start(bench, "pipeline", "Practise", tablet);
    const { page, session: id } = trainee;
    const swipeFrom = async (target, dx, dy) => swipe(page, { ...(await trainee.middleOf(target)), dx, dy });
    await swipeFrom(trainee.part("inlet"), 0, 60);
    await bench.until(id, "inlet.opening == 0.5");

    await trainee.part("pipe").tap();
    await swipeFrom(trainee.port("pipe.b"), 0, 80);
    await trainee.sees("Hazard: Leak");
    await trainee.port("pipe.b").and(page.locator('[data-look="loose"]')).waitFor();
    const [from, to] = [
      await trainee.middleOf(trainee.port("pipe.b")),
      await trainee.middleOf(trainee.port("outlet.a")),
    ];
    await swipe(page, { ...from, dx: to.x - from.x, dy: to.y - from.y });
    await bench.until(id, "connected(pipe.b, outlet.a)");
    await trainee.port("pipe.b").and(page.locator('[data-look="grip"]')).waitFor();

    const reach = async () =>
      (await trainee.middleOf(trainee.part("outlet"))).x - (await trainee.middleOf(trainee.part("inlet"))).x;
    const before = await reach();
    await swipe(page, { x: 360, y: 160, dx: -50, dy: 0 }, { x: 460, y: 160, dx: 50, dy: 0 });
    assertNear((await reach()) / before, 2, 0.01);
    const { x } = await trainee.middleOf(trainee.part("pipe"));
    await swipe(page, { x: 300, y: 140, dx: 90, dy: 0 });
    assertNear((await trainee.middleOf(trainee.part("pipe"))).x, x + 90, 1);
    assert.equal(await bench.read(id, "inlet.opening"), 0.5);
  },

  async "a link of a map of a thousand is found, read and shut"(bench) {
    const instructor = await Person.upload(bench, gridNetwork(23));
    await instructor.tab("Parts");
    await instructor.page.getByLabel("Find a part").fill("main");
    await instructor.page.locator(".parts button").first().click();
    await instructor.sees(`${Math.round(23 * 23 * 0.2)} L/s`);

    const place = await instructor.middleOf(instructor.part('link["Main"]'));
    await instructor.press("All parts");
    await instructor.page.mouse.click(place.x, place.y);
    await instructor.sees('link["Main"]');
    await instructor.page.getByRole("switch", { name: /closed/ }).click();
    await bench.until(instructor.session, 'link["Main"].closed');
  },
});
