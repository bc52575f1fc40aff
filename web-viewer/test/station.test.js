import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Person } from "./person.js";
import { startRelay } from "./relay.js";
import { assertNear, suite } from "./suite.js";

const basin = fileURLToPath(new URL("basin.isq", import.meta.url));

const advance = (bench, sessionId, duration) => bench.call("Advance", { sessionId, duration });

suite("the station", {
  async "faults come now, later and on a condition, also when the instructor has left"(bench) {
    const instructor = await Person.upload(bench, basin);
    const { page, session: id } = instructor;
    const insert = async (fault, when, fields = {}) => {
      await page
        .getByLabel(/^Fault/)
        .and(page.locator("select"))
        .selectOption(fault);
      await page.getByLabel(/^When/).selectOption(when);
      for (const [label, text] of Object.entries(fields)) await page.getByLabel(new RegExp(`^${label}`)).fill(text);
      await instructor.press("Insert fault");
    };
    await insert("basin.jammed", "now");
    await instructor.press("Clear");
    await instructor.sees("Clear the fault basin jammed", "Timeline");
    await insert("basin.jammed", "later", { Delay: "1" });
    await instructor.press("Disarm");
    await insert("basin.leak", "later", { Severity: "50", Delay: "2" });
    await insert("basin.jammed", "if", { Condition: "basin.levle < 0.8 m" });
    await instructor.sees("Did you mean");
    await insert("basin.jammed", "if", { Condition: "basin.level < 0.8 m" });
    await instructor.button("Disarm").nth(1).waitFor();
    await instructor.press("Step 1 s");
    await instructor.sees("0:01 / 0:01");
    await page.getByRole("link", { name: "isqs start page" }).click();
    await instructor.sees("nobody present", "Running now");

    await advance(bench, id, 4.5);
    assertNear(await bench.read(id, "basin.level"), 1 - 0.05 * 3.5, 1e-5);
    assert.equal(await bench.read(id, "basin.jammed"), false);
    await advance(bench, id, 1);
    assert.equal(await bench.read(id, "basin.jammed"), true);
  },

  async "the past is replayed, rewound to, and kept as a branch"(bench) {
    const instructor = await Person.upload(bench, basin);
    const { page, session: id } = instructor;
    await instructor.tab("Task");
    await instructor.press("Fill the basin");
    await instructor.button("Cancel: Fill the basin").waitFor();
    await advance(bench, id, 30);
    await instructor.sees("Brimming at basin", "Hazards");
    await instructor.press("Cancel: Fill the basin");
    await bench.until(id, "basin.opening == 0");

    await page.getByLabel("Time", { exact: true }).fill("50");
    await instructor.sees("You are looking at 0:05.");
    await instructor.sees("1.5 m", "Trends");
    await instructor.sees("None at present", "Hazards");
    assert.ok(await instructor.button("Fill the basin").isDisabled());
    assert.equal(await bench.read(id, "time"), 30);

    await instructor.press("Rewind to here");
    await instructor.sees("0:05 / 0:05");
    assertNear(await bench.read(id, "basin.level"), 1.5, 1e-5);
    await instructor.tab("Instructor");
    await instructor.press("Return to branch 1");
    await instructor.sees("4 m", "Trends");

    await instructor.press("End");
    await instructor.press("End it");
    await instructor.sees("Ended");
    await page.getByLabel("Time", { exact: true }).fill("120");
    await instructor.sees("2.2 m", "Trends");
  },

  async "a what-if shows both futures, and changes nothing until it is done"(bench) {
    const instructor = await Person.upload(bench, basin);
    const trainee = await Person.join(bench, await instructor.linkFor("Trainee"), "Tess");
    await trainee.press("What if");
    await trainee.select("basin");
    await trainee.page.getByRole("slider", { name: "Basin opening" }).fill("100");
    await trainee.sees("That leads to a hazard.", "Answer");
    await trainee.sees("+20 sBrimming at basin", "Answer");
    await trainee.page.getByRole("img", { name: "Basin gauge, with and without it" }).locator("canvas").waitFor();
    const cells = await trainee.page.getByRole("row", { name: "Basin gauge" }).getByRole("cell").allTextContents();
    assert.deepEqual(cells, ["Basin gauge", "4 m", "1 m"]);
    assert.equal(await bench.read(trainee.session, "basin.opening"), 0);

    await trainee.press("Do it");
    await instructor.sees("Set basin opening to 100 % by Tess", "Timeline");
    await trainee.page.reload();
    await trainee.sees("Tess · Trainee");
    await instructor.sees("2 present", "People");
  },

  async "a dropped connection says so, and resumes with what was missed"(bench) {
    const instructor = await Person.upload(bench, basin);
    const relay = await startRelay(bench.url);
    try {
      const link = new URL(await instructor.linkFor("Trainee"));
      const trainee = await Person.join(bench, relay.url + link.hash, "Tess");
      await trainee.press("Fill the basin");
      await instructor.sees("Fill the basin by Tess", "Timeline");

      relay.cut();
      await trainee.sees("The connection is lost.");
      await trainee.press("Fill the basin");
      await trainee.sees("Not done: there is no connection.");
      await advance(bench, trainee.session, 25);
      relay.mend();
      await trainee.sees("3.5 m", "Trends");
      await trainee.sees("Brimming at basin", "Timeline");
      await trainee.page.getByText("The connection is lost.").waitFor({ state: "detached" });
      await trainee.press("Cancel: Fill the basin");
      await bench.until(trainee.session, "basin.opening == 0");
      await instructor.sees("2 present", "People");
    } finally {
      relay.close();
    }
  },

  async "after the server is killed, each is back in its seat with the session paused"(bench) {
    const instructor = await Person.upload(bench, basin);
    const trainee = await Person.join(bench, await instructor.linkFor("Trainee"), "Tess");
    const sessionId = trainee.session;
    await bench.call("SetClock", { sessionId, clock: { mode: "REAL_TIME", speed: 0.01 } });
    await trainee.press("Fill the basin");
    await instructor.sees("Fill the basin by Tess", "Timeline");

    await bench.restart(() => trainee.sees("The connection is lost."));
    await trainee.sees("while the connection was lost");
    await advance(bench, sessionId, 25);
    await instructor.sees("Brimming at basin", "Timeline");
    await trainee.press("Cancel: Fill the basin");
    await bench.until(sessionId, "basin.opening == 0");
    await instructor.sees("2 present", "People");
  },

  async "a part comes from the palette, and is joined by dragging"(bench) {
    const instructor = await Person.start(bench, "pipeline", "Instruct");
    await instructor.press("Add a part");
    await instructor.page.getByLabel("Find a kind of part").fill("gauge");
    await instructor.press("Gauge");
    await instructor.page.getByLabel("Label").fill('test "gauge"');
    await instructor.press("Add it");
    await instructor.page.getByRole("heading", { name: 'Test "gauge"' }).waitFor();
    await instructor.drag(instructor.port("gauge_1.a"), instructor.port("source.a"));
    await instructor.sees("2.03 barg", "Readings");
  },

  async "the editor marks a mistake at its line, and runs the mended model"(bench) {
    const author = new Person(await bench.open("#/edit"));
    const { page } = author;
    const model = page.getByRole("textbox", { name: "Model" });
    await author.sees("No mistakes.");
    await model.fill('scenario Still {\n  label "Still water"\n  sensor depth: m = /* 🌊 */ deep\n}');
    await author.sees("Line 3", "Mistakes");
    assert.equal(await page.locator(".cm-lintRange-error").textContent(), "deep");
    await author.region("Mistakes").getByRole("button").click();
    await page.keyboard.type("250 cm");
    await page.getByRole("heading", { name: "Still water" }).waitFor();
    await author.sees("2.5 m", "Instruments");

    await page.reload();
    await author.sees("2.5 m", "Instruments");
    await author.press("Instruct");
    await author.seated();
    await author.sees("1 present", "People");
  },

  async "a file with a mistake, and a link to nothing, say what is wrong"(bench) {
    const user = new Person(await bench.open(""));
    const buffer = Buffer.from("scenario S {\n  let x = 1 m + 1 s\n}\n");
    await user.page.locator("input[type=file]").setInputFiles({ name: "bad.isq", mimeType: "text/plain", buffer });
    await user.sees("bad.isq, line 2:");
    await user.page.goto(`${bench.url}#/s/nothing`);
    await user.sees(/no session/i);
  },

  async "what users write stays text, in the page and in CSV files"(bench) {
    const markup = "<img src=x onerror=alert(1)>";
    const source = `
      part Thing {
        input on = false
        sensor reading = -2
      }
      /// ${markup}
      scenario Odd {
        label "${markup}"
        thing: Thing label "=1+1,${markup}"
        when thing.on { score 1 "${markup}"; finish failed "${markup}" }
      }`;
    const file = { name: "odd.isq", mimeType: "text/plain", buffer: Buffer.from(source) };
    const instructor = await Person.upload(bench, file);
    const operator = await Person.join(bench, await instructor.linkFor("Operator"), '@SUM(1)"<i>x</i>');
    await operator.select("thing");
    await operator.page.getByRole("switch").click();
    await instructor.page.getByLabel("Snapshot name").fill(markup);
    await instructor.press("Save");
    await instructor.sees(markup, "Snapshots");
    await instructor.sees('@SUM(1)"<i>x</i>', "Timeline");
    await instructor.sees(`Exercise failed: ${markup}`, "Timeline");
    await operator.tab("Task");
    await operator.sees(markup, "Result");
    for (const { page } of [instructor, operator]) assert.equal(await page.locator("img, i:not(:empty)").count(), 0);

    assert.ok((await instructor.saved("Save the timeline as CSV")).includes(`0,"'@SUM(1)""<i>x</i>",`));
    assert.ok((await instructor.saved("Save the trends as CSV")).includes(`0,"'=1+1,${markup} reading",-2,`));
  },
});
