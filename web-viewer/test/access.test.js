// A server that needs a token: signing in, and inviting trainees.

import assert from "node:assert/strict";
import { Person } from "./person.js";
import { suite } from "./suite.js";

const token = "the/instructors=own+token";

async function signIn(page, given) {
  await page.getByLabel("Token").fill(given);
  await page.getByRole("button", { name: "Sign in" }).click();
}

async function invite(instructor, role, label) {
  await instructor.press(`Invite: ${role}`);
  await instructor.page.getByLabel("For whom").fill(label);
  await instructor.press("Make the link");
  const link = await instructor.page.getByLabel("Invitation link").inputValue();
  await instructor.press("Close");
  return link;
}

async function opens(person, button) {
  const [tab] = await Promise.all([person.page.context().waitForEvent("page"), person.press(button)]);
  await tab.waitForURL(/^blob:/);
  return tab;
}

suite(
  "access",
  {
    async "an instructor signs in once, and signs out"(bench) {
      const page = await bench.open("");
      await signIn(page, "not the token at all");
      await page.getByText("The token is not this server's.").waitFor();
      await signIn(page, token);
      await page.reload();
      await page.locator('[data-scenario="pipeline"] img[src^="blob:"]').waitFor();
      await page.getByRole("button", { name: "Sign out" }).click();
      await page.getByRole("heading", { name: "Sign in" }).waitFor();
      assert.equal(await page.evaluate(() => JSON.stringify(localStorage).includes("instructors")), false);
    },

    async "an invitation takes a trainee in, and revoking it sends them away"(bench) {
      const page = await bench.open("");
      await signIn(page, token);
      await page.locator('[data-scenario="pipeline"]').getByRole("button", { name: "Instruct" }).click();
      const instructor = await new Person(page).seated();
      const link = await invite(instructor, "Trainee", "Ann");
      const secret = /token=(.+)$/.exec(new URL(link).hash)[1];

      const trainee = await Person.join(bench, link.replace("?", "?role=instructor&"), "Ann");
      const addresses = [];
      trainee.page.on("request", (request) => addresses.push(request.url()));
      trainee.page.on("websocket", (socket) => addresses.push(socket.url()));
      await trainee.page.reload();
      await trainee.seated();
      await trainee.sees("Ann · Trainee");
      assert.equal(await trainee.page.getByRole("tab", { name: "Instructor" }).count(), 0);
      assert.ok(addresses.some((address) => address.startsWith("ws")));
      assert.ok([trainee.page.url(), ...addresses].every((address) => !address.includes(secret)));

      await instructor.runAt(10);
      await trainee.dragDown("inlet");
      await bench.until(instructor.session, "inlet.opening < 0.5");
      await (await opens(instructor, "Debrief")).getByText("Ann").first().waitFor();

      await instructor.press("Revoke Ann · Trainee");
      await instructor.press("Revoke it");
      await trainee.sees("The join token has expired or been revoked.");
      await instructor.sees("1 present");
      await (await bench.open(link)).getByText("has been revoked").waitFor();
    },

    async "one who was invited sees the replay and the debrief, and no other page"(bench) {
      const { id: sessionId } = await bench.call("CreateSession", { scenario: "pipeline" });
      const invitation = await bench.call("CreateJoinToken", { sessionId, role: "trainee" }, "Tokens");
      const page = await bench.open("");
      await signIn(page, invitation.token);
      await page.getByLabel("Your name").fill("Bo");
      await page.keyboard.press("Enter");
      const trainee = await new Person(page).seated();

      await bench.call("EndSession", { sessionId });
      await trainee.sees("Replay · Trainee");
      await (await opens(trainee, "Debrief")).getByText("Bo").first().waitFor();
      await page.getByRole("link", { name: "isqs start page" }).click();
      await page.getByRole("heading", { name: "Sign in" }).waitFor();
    },
  },
  { token },
);
