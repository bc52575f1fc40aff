// The bundled exercises, done by clicking and dragging, with an instructor and the trainees in pages of their own.

import assert from "node:assert/strict";
import { Person } from "./person.js";
import { suite } from "./suite.js";

async function classOn(bench, scenario) {
  const instructor = await Person.start(bench, scenario, "Instruct");
  const trainee = await Person.join(bench, await instructor.linkFor("Trainee"), "Tess");
  await instructor.sees("Tess", "People");
  await trainee.sees("The instructor has frozen the plant.");
  return { instructor, trainee, id: instructor.session };
}

async function pullApart(person, part, port) {
  await person.select(part);
  await person.drag(person.port(`${part}.${port}`), { dx: 0, dy: 70 });
  await person.port(`${part}.${port}`).and(person.page.locator('[data-look="loose"]')).waitFor();
}

async function hazardsIn(bench, sessionId) {
  const { events } = await bench.call("ListEvents", { sessionId });
  return events.filter(({ hazard, kind }) => hazard && kind === "start").map(({ name }) => name);
}

suite("exercises", {
  async "one who practises alone takes each body in turn"(bench) {
    const trainee = await Person.start(bench, "pump_seal", "Practise");
    await trainee.dragDown("standby_breaker");
    await trainee.does("standby_breaker", "Hang your lock on standby breaker");
    await trainee.page.getByRole("group", { name: "Act as" }).getByText("Bob").click();
    await trainee.press("Hang your lock on standby breaker");
    await bench.until(trainee.session, "padlock(ann, standby_breaker) and padlock(bob, standby_breaker)");
    await trainee.page.getByRole("link", { name: "isqs start page" }).click();
    await trainee.page.goBack();
    await trainee.sees("Frozen");
  },

  async "what the meter reads is noted"(bench) {
    const trainee = await Person.start(bench, "pump_fault", "Practise");
    await trainee.does("fuse", "Measure the voltage at fuse (a)");
    await trainee.sees("400 V", "Your measurements");
  },

  async "the pipe bursts if the outlet is shut first, and after a rewind comes out safely"(bench) {
    const { instructor, trainee, id } = await classOn(bench, "pipeline");
    await instructor.page.getByLabel("Snapshot name").fill("Untouched");
    await instructor.press("Save");
    await instructor.runAt(5);

    await trainee.does("outlet", "Close outlet valve");
    await trainee.does("inlet", "Close inlet valve");
    await pullApart(trainee, "pipe", "a");
    await instructor.sees("Sudden decompression at pipe", "Timeline");
    await instructor.sees("Disconnect pipe (a) by Tess", "Timeline");
    await trainee.region("Timeline").getByRole("button", { name: "Why: Sudden decompression" }).click();
    await trainee.sees("a joint was opened while there was pressure behind it", "Answer");
    await trainee.sees(/^Pipe \(a\) has been open to the outside since \d+:\d\d\.$/, "Answer");

    await instructor.press("Restore Untouched");
    await trainee.sees("The session was rewound to 0:00");
    await instructor.sees("Branch 1", "Snapshots");
    await instructor.runAt(5);
    await trainee.tab("Task");
    await trainee.press("Give me a hint");
    await trainee.sees(/inlet valve/, "Tutor");

    await trainee.dragDown("inlet");
    await bench.until(id, "inlet.opening == 0 and abs(pipe.p - 1 atm) < 100 Pa and abs(pipe.q) < 0.001 L/s");
    await trainee.dragDown("outlet");
    await bench.until(id, "outlet.opening == 0");
    await pullApart(trainee, "pipe", "a");
    await pullApart(trainee, "pipe", "b");
    await instructor.sees("All goals met");
    await trainee.sees("Score 100");
    assert.deepEqual(await hazardsIn(bench, id), []);

    await trainee.drag(trainee.part("pipe"), { dx: 0, dy: -100 });
    await instructor.sees("Taken out");
    await trainee.sees("Click it to put it back.");
    await trainee.part("pipe").click();
    await bench.until(id, "present(pipe)");
  },

  async "the tank is drained, and its servo-valve taken out and joined up again"(bench) {
    const { instructor, trainee, id } = await classOn(bench, "tank");
    await trainee.dragDown("inflow");
    await trainee.select("controller");
    await trainee.page.getByRole("switch", { name: /controller on/i }).click();
    await trainee.dragUp("servo");
    await instructor.sees("Set servo-valve opening to 100 % by Tess", "Timeline");
    await instructor.runAt(100);
    await bench.until(id, "tank is Empty");
    await instructor.page.getByLabel("Speed", { exact: true }).selectOption("1");

    for (const port of ["plus", "minus", "a", "b"]) await pullApart(trainee, "servo", port);
    await instructor.sees("Goal met: servo removed", "Timeline");
    await trainee.sees("Score 100");
    assert.deepEqual(await hazardsIn(bench, id), []);

    await trainee.drag(trainee.port("servo.a"), trainee.port("tank.bottom"));
    await bench.until(id, "connected(servo.a, tank.bottom)");
  },

  async "two technicians change the pump's seal under their own locks"(bench) {
    const instructor = await Person.start(bench, "pump_seal", "Instruct");
    const id = instructor.session;
    const [annsLink, bobsLink] = [await instructor.linkFor("Trainee (Ann)"), await instructor.linkFor("Trainee (Bob)")];
    const [ann, bob] = await Promise.all([Person.join(bench, annsLink, "Ann"), Person.join(bench, bobsLink, "Bob")]);
    const isolating = { breaker: "duty breaker", discharge: "duty discharge valve", suction: "duty suction valve" };
    const atEach = async (person, words) => {
      for (const [path, name] of Object.entries(isolating)) await person.does(path, `${words} ${name}`);
    };
    const reach = (step) => ann.sees(`Step ${step} of 13`);
    await instructor.runAt(10);

    await ann.does("pump", "Tell the operators that duty pump is going out of service");
    await ann.does("standby_contactor", "Press start on standby contactor");
    await ann.does("contactor", "Press stop on duty contactor");
    await ann.dragDown("breaker");
    await bob.dragDown("discharge");
    await bob.dragDown("suction");
    await reach(4);

    await atEach(ann, "Hang your lock on");
    await bob.select("suction");
    await bob.press("Take your lock off duty suction valve");
    await bob.sees("only its owner can take it off");
    await bob.dragUp("suction");
    await bob.sees("The valve is locked");
    await atEach(bob, "Hang your lock on");
    await bob.dragUp("drain");
    await bob.dragUp("vent");
    await reach(6);

    await ann.does("contactor", "Try to start duty contactor, to prove that it is dead");
    await ann.does("breaker", "Test with the meter that nothing is live behind duty breaker");
    await bob.does("pump", "Take the seal out of duty pump");
    await bob.does("pump", "Fit a new seal to duty pump");
    await ann.does("pump", "Check that duty pump is whole, and clear of tools and people");
    await atEach(ann, "Take your lock off");
    await atEach(bob, "Take your lock off");

    await bob.dragDown("drain");
    await bob.dragUp("suction");
    await bench.until(id, "pump is Flooded");
    await bob.dragDown("vent");
    await bob.dragUp("discharge");
    await ann.dragUp("breaker");
    await ann.does("pump", "Tell the operators that duty pump is about to start");
    await reach(13);
    await ann.does("contactor", "Press start on duty contactor");
    await ann.select("standby_contactor");
    await ann.press("Press stop on standby contactor");

    for (const person of [instructor, ann, bob]) await person.sees("Passed");
    await instructor.sees("Score 100");
    assert.deepEqual(await hazardsIn(bench, id), []);
  },

  async "a partner sees what the other does, and the debrief has it"(bench) {
    const instructor = await Person.start(bench, "pump_seal", "Instruct");
    const ann = await Person.join(bench, await instructor.linkFor("Trainee (Ann)"), "Ann");
    const bob = await Person.join(bench, await instructor.linkFor("Trainee (Bob)"), "Bob");
    await bob.does("pump", "Tell the operators that duty pump is going out of service");
    await bob.dragUp("drain");
    await ann.sees("Set drain valve opening to 100 % by Bob");
    const [debrief] = await Promise.all([
      instructor.page.waitForEvent("popup"),
      instructor.page.getByRole("link", { name: "Debrief" }).click(),
    ]);
    await debrief.getByText("told the operators").first().waitFor();
  },
});
