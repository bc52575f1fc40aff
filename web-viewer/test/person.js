// What a person does at a station, with a mouse.

import { readFileSync } from "node:fs";

export class Person {
  constructor(page) {
    this.page = page;
  }

  /** Starts a bundled scenario from the start page, by its button `Instruct` or `Practise`. */
  static async start(bench, scenario, button, device) {
    const page = await bench.open("", device);
    await page.locator(`[data-scenario="${scenario}"]`).getByRole("button", { name: button }).click();
    return new Person(page).seated();
  }

  /** Starts a class on a file of one's own: a path, or a name with a buffer. */
  static async upload(bench, file, device) {
    const page = await bench.open("", device);
    const card = page.getByRole("article", { name: "Your own plant" });
    await card.locator("input").setInputFiles(file);
    await card.getByRole("button", { name: "Instruct" }).click();
    return new Person(page).seated();
  }

  static async join(bench, link, name, device) {
    const page = await bench.open(link, device);
    await page.getByLabel("Your name").fill(name);
    await page.keyboard.press("Enter");
    return new Person(page).seated();
  }

  async seated() {
    await this.page.locator(".faces li").first().waitFor();
    return this;
  }

  get session() {
    return /#\/s\/([^?]+)/.exec(this.page.url())[1];
  }

  region = (name) => this.page.getByRole("region", { name, exact: true });
  button = (name) => this.page.getByRole("button", { name, exact: true });
  press = (name) => this.button(name).click();
  tab = (name) => this.page.getByRole("tab", { name }).click();
  part = (path) => this.page.locator(`[data-part=${JSON.stringify(path)}]`);
  port = (path) => this.page.locator(`[data-port=${JSON.stringify(path)}]`);

  /** Waits until some words are on the page, or within a named region of it. */
  sees(words, region) {
    return (region ? this.region(region) : this.page).getByText(words).filter({ visible: true }).first().waitFor();
  }

  async linkFor(role) {
    await this.tab("Instructor");
    return this.page.getByRole("link", { name: `Open as ${role}` }).getAttribute("href");
  }

  async runAt(speed) {
    await this.page.getByLabel("Speed", { exact: true }).selectOption(String(speed));
    await this.press("Run");
    await this.button("Freeze").waitFor();
  }

  /** Presses an action's button on a part, and waits for the action to end. */
  async does(path, words) {
    const own = this.region("Timeline").locator("li", { hasText: words });
    const fold = this.button("Trends and timeline");
    if ((await fold.getAttribute("aria-expanded")) === "false") await fold.click();
    await this.select(path);
    const before = await own.count();
    await this.press(words);
    await own.nth(before).waitFor();
    await this.idle();
  }

  idle = () => this.page.locator(".running li").first().waitFor({ state: "detached" });

  /** The text of the file that a button saves. */
  async saved(name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return readFileSync(await download.path(), "utf8");
  }

  async middleOf(target) {
    const { x, y, width, height } = await target.boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** Clicks a part in the schematic, unless it is selected, since a second click would work it. */
  async select(path) {
    if ((await this.part(path).getAttribute("aria-pressed")) === "true") return this.tab("Parts");
    await this.part(path).click();
    await this.page.locator(".part-head code").getByText(path, { exact: true }).waitFor();
  }

  /** Drags by an offset, or onto another element. */
  async drag(target, to) {
    const from = await this.middleOf(target);
    const end = "dx" in to ? { x: from.x + to.dx, y: from.y + to.dy } : await this.middleOf(to);
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(end.x, end.y, { steps: 4 });
    await this.page.mouse.up();
  }

  dragUp = (path) => this.drag(this.part(path), { dx: 0, dy: -130 });
  dragDown = (path) => this.drag(this.part(path), { dx: 0, dy: 130 });
}
