// The browsers' part of tests/python/test_cluster.py, which runs the cluster. It kills and starts a node when told to.

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";
import { calmLaptop } from "./bench.js";
import { Person } from "./person.js";

const [url, token, spared, invitation] = process.argv.slice(2);
const struck = invitation.split(".")[0];
const patienceMs = 120_000;
const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const newContext = () => browser.newContext({ locale: "en-GB", ignoreHTTPSErrors: true, ...calmLaptop });
const faults = [];

async function order(what) {
  process.stdout.write(`${what}\n`);
  await answers.next();
}

async function open(context, address) {
  const page = await context.newPage();
  page.setDefaultTimeout(patienceMs);
  page.on("pageerror", (error) => faults.push(error.stack));
  await page.goto(new URL(address, url).href);
  return page;
}

async function shut(person, valve) {
  await person.dragDown(valve);
  const headers = { authorization: `Bearer ${token}`, "isqs-session": person.session };
  const data = { sessionId: person.session, sensory: { expressions: [`${valve}.opening < 0.5`] } };
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await setTimeout(50)) {
    const response = await person.page.request.post(`${url}isqs.v1.Simulator/Act`, { headers, data });
    if (Object.values((await response.json()).readings[0].value)[0]) return;
  }
  assert.fail(`${valve} was never shut`);
}

try {
  const desk = await newContext();
  const home = await open(desk, "");
  await home.getByLabel("Token").fill(token);
  await home.getByRole("button", { name: "Sign in" }).click();
  for (const session of [spared, struck]) await home.locator(`a[href*="${session}"]`).waitFor();
  const instructor = await Person.join({ open: (address) => open(desk, address) }, `#/s/${spared}`, "Ines");
  const classroom = { open: async (address) => open(await newContext(), address) };
  const trainee = await Person.join(classroom, `#/s/${struck}?token=${invitation}`, "Tom");
  await shut(trainee, "inlet");

  await order("kill");
  await trainee.sees("The connection is lost.");
  await shut(instructor, "inlet");
  const absence = home.getByText("The server isqs-1 is not answering");
  await absence.waitFor();

  await order("start");
  await trainee.page.getByText("The connection is lost.").waitFor({ state: "detached" });
  await shut(trainee, "outlet");
  await absence.waitFor({ state: "detached" });
  assert.deepEqual(faults, []);
} finally {
  input.close();
  await browser.close();
}
