// A real server and a real browser. ISQS_BINARY names the server, and CHROMIUM the browser. With VIEWER_FROM_SOURCE
// set, pages come from src/ instead of from the binary, so that the viewer can be tested without building that.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

export const laptop = { viewport: { width: 1366, height: 768 } };
/** With no animation, several pages at once are no load on a machine without a graphics card. */
export const calmLaptop = { ...laptop, reducedMotion: "reduce" };
export const tablet = { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true };

const patienceMs = Number(process.env.PATIENCE_MS ?? 60_000);

async function startServer(folder, token, httpPort = "0") {
  const binary = process.env.ISQS_BINARY;
  if (!binary) throw new Error("set ISQS_BINARY to the path of isqs");
  const options = ["--port", "0", "--http-port", httpPort, "--log-level", "warn", "--db", join(folder, "isqs.db")];
  if (token) options.push("--token", token);
  const server = spawn(binary, ["serve", ...options], { stdio: ["ignore", "pipe", "inherit"] });
  await once(server, "spawn");
  process.on("exit", () => server.kill());
  for await (const line of createInterface({ input: server.stdout })) {
    const url = /Viewer at (\S+)/.exec(line)?.[1];
    if (url) return { server, url };
  }
  throw new Error("the server ended before it gave the viewer's address");
}

export async function startBench({ token } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "isqs-viewer-"));
  const first = await startServer(folder, token);
  const serverUrl = first.url;
  let { server } = first;
  const front = process.env.VIEWER_FROM_SOURCE && (await (await import("../scripts/dev.js")).serveSource(serverUrl));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  const faults = [];
  return {
    url: front ? front.url : serverUrl,

    /** One person's browser, at an address. */
    async open(address, device = calmLaptop) {
      const page = await (await browser.newContext({ locale: "en-GB", ...device })).newPage();
      const url = new URL(address, this.url);
      page.setDefaultTimeout(patienceMs);
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
      page.on("request", (request) => {
        const { protocol, origin } = new URL(request.url());
        if (protocol.startsWith("http") && origin !== url.origin) faults.push(`fetched ${request.url()}`);
      });
      await page.goto(url.href);
      return page;
    },

    /** A call in JSON, past the viewer. */
    async call(method, request, service = "Simulator") {
      const options = {
        method: "POST",
        headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
        body: JSON.stringify(request),
      };
      const response = await fetch(`${serverUrl}isqs.v1.${service}/${method}`, options);
      if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
      return response.json();
    },

    /** Kills the server, and starts another in its place once `meanwhile` is done. */
    async restart(meanwhile) {
      server.kill("SIGKILL");
      await once(server, "exit");
      try {
        await meanwhile();
      } finally {
        ({ server } = await startServer(folder, token, new URL(serverUrl).port));
      }
    },

    /** Keeps a picture of each open page, in the folder SCREENSHOTS if that is set. */
    async photograph(name) {
      const pages = process.env.SCREENSHOTS ? browser.contexts().flatMap((context) => context.pages()) : [];
      for (const [index, page] of pages.entries()) {
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "_")}_${index}.png`) });
      }
    },

    /** The present value of an expression in a session, in SI. */
    async read(sessionId, expression) {
      const { readings } = await this.call("Act", { sessionId, sensory: { expressions: [expression] } });
      return Object.values(readings[0].value)[0];
    },

    /** Waits until a condition holds in a session. */
    async until(sessionId, condition) {
      for (const deadline = Date.now() + patienceMs; !(await this.read(sessionId, condition)); await setTimeout(50)) {
        if (Date.now() > deadline) throw new Error(`\`${condition}\` never held`);
      }
    },

    /** Closes every page and session, and gives the pages' uncaught errors and their requests to other sites. */
    async clear() {
      await Promise.all(browser.contexts().map((context) => context.close()));
      const { sessions = [] } = await this.call("ListSessions", {});
      // The editor's session may be going already, and a branch goes with its session.
      for (const { id } of sessions) await this.call("DeleteSession", { sessionId: id }).catch(() => undefined);
      return faults.splice(0);
    },

    async stop() {
      await browser.close();
      if (front) await front.close();
      if (server.kill()) await once(server, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}
