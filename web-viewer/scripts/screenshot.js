// Takes pictures of the viewer, into the folder that is given. It needs ISQS_BINARY.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { laptop, startBench, tablet } from "../test/bench.js";
import { Person } from "../test/person.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("give the folder for the pictures");
mkdirSync(folder, { recursive: true });

async function take(page, name) {
  // Trends and readings are filled in from the store a little later.
  await page.waitForTimeout(2000);
  await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** Each scenario as a trainee sees it, a little way into its demonstration. */
async function takeScenarios(bench, size, device) {
  await take(await bench.open("", device), `start_${size}`);
  for (const { name } of (await bench.call("ListScenarios", {})).scenarios) {
    const { page, session: sessionId } = await Person.start(bench, name, "Practise", device);
    await bench.call("SetClock", { sessionId, clock: { mode: "PAUSED" } });
    await bench.call("Act", { sessionId, operational: { demonstrate: {} } });
    await bench.call("Advance", { sessionId, duration: 12 });
    await take(page, `${name}_${size}`);
    await bench.clear();
  }
}

async function takeCover(bench) {
  const { id: sessionId } = await bench.call("CreateSession", { scenario: "pump_seal" });
  const seat = (name, device) =>
    Person.join(bench, `#/s/${sessionId}?role=trainee&body=${name.toLowerCase()}`, name, device);
  const [ann, bob] = [
    await seat("Ann", { viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5, reducedMotion: "reduce" }),
    await seat("Bob"),
  ];
  await bench.call("SetClock", { sessionId, clock: { mode: "REAL_TIME" } });
  await ann.does("pump", "Tell the operators that duty pump is going out of service");
  await ann.does("standby_contactor", "Press start on standby contactor");
  await ann.does("contactor", "Press stop on duty contactor");
  await ann.dragDown("breaker");
  for (const valve of ["discharge", "suction"]) await bob.does(valve, `Close duty ${valve} valve`);
  for (const person of [bob, ann]) {
    await person.does("breaker", "Hang your lock on duty breaker");
    for (const valve of ["discharge", "suction"]) await person.does(valve, `Hang your lock on duty ${valve} valve`);
  }
  await ann.does("drain", "Open drain valve");
  await ann.select("vent");
  await ann.tab("Task");
  await ann.press("Give me a hint");
  await ann.page.locator(".hint").waitFor();
  await ann.page.mouse.move(0, 0);
  await take(ann.page, "viewer");
}

const bench = await startBench();
try {
  await takeCover(bench);
  await bench.clear();
  await takeScenarios(bench, "laptop", laptop);
  await takeScenarios(bench, "tablet", tablet);
} finally {
  await bench.stop();
}
