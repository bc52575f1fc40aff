// Measures how smoothly a map is drawn while its network runs: left alone, panned and zoomed. It needs ISQS_BINARY.
//
//     npm run measure -- [FILE.inp]

import { laptop, startBench } from "../test/bench.js";
import { gridNetwork } from "../test/network.js";
import { Person } from "../test/person.js";

const seconds = 5;

/** Runs in the page. It moves the view at every refresh of the screen, as a hand would, and gives the gaps in ms. */
async function refreshGaps({ motion, seconds }) {
  const schematic = document.querySelector(".schematic");
  const refresh = () => new Promise(requestAnimationFrame);
  const gaps = [];
  for (let start = await refresh(), last = start; last < start + 1000 * seconds;) {
    const phase = (last - start) / 400;
    const place = { clientX: 500 + 80 * Math.sin(phase), clientY: 300, pointerId: 1 };
    if (motion === "pan") schematic.dispatchEvent(new PointerEvent("pointermove", place));
    if (motion === "zoom")
      schematic.dispatchEvent(new WheelEvent("wheel", { ...place, deltaY: -20 * Math.sin(phase) }));
    const now = await refresh();
    gaps.push(now - last);
    last = now;
  }
  return gaps.sort((a, b) => a - b);
}

const bench = await startBench();
try {
  const instructor = await Person.upload(bench, process.argv[2] ?? gridNetwork(23), laptop);
  const { page } = instructor;
  const browser = await page.context().newCDPSession(page);
  await browser.send("Performance.enable", { timeDomain: "threadTicks" });
  const work = async () =>
    (await browser.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  await instructor.runAt(60);
  await page.mouse.move(500, 300);
  for (const motion of ["rest", "pan", "zoom"]) {
    if (motion === "pan") await page.mouse.down();
    const before = await work();
    const gaps = await page.evaluate(refreshGaps, { motion, seconds });
    const each = (1000 * ((await work()) - before)) / gaps.length;
    if (motion === "pan") await page.mouse.up();
    const slow = gaps[Math.floor(0.95 * gaps.length)];
    console.log(
      `${motion}: ${(gaps.length / seconds).toFixed(0)} frames/s, 95 % within ${slow.toFixed(0)} ms, ${each.toFixed(1)} ms of the page's thread each`,
    );
  }
} finally {
  await bench.stop();
}
