import { computed, signal } from "@preact/signals";
import { Action_State, Type_Kind, type Action, type ActionDefinition, type Frame } from "#proto/world";
import { complaint } from "../plant/words";
import { reasonOf } from "../protocol/call";
import type { Live } from "../session/live";
import { announce, reportAs } from "../session/notices";
import type { World } from "../session/world";

/** An instruction, and what came of it. */
export interface Utterance {
  said: string;
  /** The statements that it became. */
  understood?: string;
  /** The question that came back, or why it was refused. */
  reply?: string;
  unclear?: boolean;
}

const mostUtterances = 3;

const bodyTakenBy = ({ statements }: Action) => /^take over (.+)$/.exec(statements)?.[1];
const calledIn = (statements: string) => /^([\p{L}\d_]+)\(/u.exec(statements)?.[1];
const required = ({ parameters }: ActionDefinition) => parameters.filter((one) => !one.defaultExpression);

// The protocol does not say what an action does, so those that walk are known by their form.
const walksToThing = ({ phrases }: ActionDefinition) => phrases.some((one) => /^(walk|go) to \{\w+\}$/.test(one));
const walksToPoint = (action: ActionDefinition) =>
  required(action).length === 2 &&
  required(action).every(
    ({ name, type }, index) => name === "xy"[index] && type?.kind === Type_Kind.NUMBER && type.unit?.symbol === "m",
  );

/** The agents of a session, and this participant's dealings with them. */
export class Crew {
  readonly utterances = signal<readonly Utterance[]>([]);
  /** The body that this participant had before it took over another. */
  private formerBody?: string;
  private walk?: Promise<Action | undefined>;
  private readonly own = computed(() =>
    this.world.running.value.find((action) => action.runner === this.live?.name && bodyTakenBy(action)),
  );

  constructor(
    private readonly world: World,
    private readonly live: Live | undefined,
  ) {}

  /** The agents that some role plays; or all, if none does. */
  get members(): string[] {
    const { parts, actions, roles } = this.world.plant.description;
    const types = new Set(actions.map(({ agent }) => agent));
    const agents = parts.filter((part) => part.present && part.types.some((type) => types.has(type)));
    const played = agents.filter(({ path }) => roles.some(({ bodies }) => bodies.includes(path)));
    return (played.length > 0 ? played : agents).map(({ path }) => path);
  }

  /** The body that this participant has taken over. */
  get taken(): string | undefined {
    return this.own.value && bodyTakenBy(this.own.value);
  }

  get canWalk(): boolean {
    return this.skills.some(walksToPoint) && this.skills.some(walksToThing);
  }

  /** The actions that are for the body that has been taken over. */
  get skills(): ActionDefinition[] {
    const { parts, description } = this.world.plant;
    const body = this.taken === undefined ? undefined : parts.get(this.taken);
    return description.actions.filter(({ agent }) => body?.types.includes(agent));
  }

  /** The statement by which somebody has a body. */
  takeoverOf(body: string, world = this.world): Action | undefined {
    return world.running.value.find((action) => bodyTakenBy(action) === body);
  }

  mayTakeOver(body: string): boolean {
    const { plant } = this.world;
    const others = this.live?.attendees.value.filter(({ name }) => name !== this.live?.name) ?? [];
    if (!this.live || this.takeoverOf(body)) return false;
    return (
      plant.does("everything") || (!!plant.role?.bodies.includes(body) && others.every((one) => one.body !== body))
    );
  }

  async takeOver(body: string) {
    if (!this.live) return;
    try {
      await this.handBack();
      this.formerBody = this.live.link.participant.peek()?.body;
      if (!this.world.plant.does("everything")) await this.become(body);
      await this.live.run(`take over ${body}`);
    } catch (error) {
      reportAs("Not taken over")(error);
    }
  }

  /** What was begun with the body is cancelled, so that its own work can go on. */
  async handBack() {
    const [takeover, link] = [this.own.peek(), this.live?.link];
    if (!takeover || !link) return;
    const asBody = ({ statements }: Action) => link.participant.peek()?.body || statements.startsWith("as ");
    const begun = this.world.running
      .peek()
      .filter((one) => one.runner === takeover.runner && one.id > takeover.id && !one.name && asBody(one));
    for (const { id } of [...begun, takeover]) await link.cancel(id);
    if (this.formerBody) await this.become(this.formerBody);
  }

  /** Runs statements. A call is made as the body that has been taken over, which stops walking for it. */
  async run(statements: string): Promise<Action | undefined> {
    const [body, walk] = [this.taken, this.walk];
    if (body === undefined || !calledIn(statements)) return this.live?.run(this.asOrder(statements));
    const walking = await walk;
    if (walking?.state === Action_State.RUNNING) await this.live?.link.cancel(walking.id).catch(() => undefined);
    return this.live?.run(this.asBody(statements));
  }

  asBody(statements: string): string {
    const body = this.taken;
    return body === undefined || this.live?.link.participant.peek()?.body ? statements : `as ${body} { ${statements} }`;
  }

  /** Does nothing unless a body that can walk has been taken over. */
  walkTo(target: string | { x: number; y: number }) {
    const toThing = typeof target === "string";
    const action = this.skills.find(toThing ? walksToThing : walksToPoint);
    if (!action || target === this.taken) return;
    const place = toThing ? target : `${target.x.toFixed(2)} m, ${target.y.toFixed(2)} m`;
    this.walk = this.run(`${action.name}(${place})`);
  }

  /** Tells whether it was understood. */
  async say(said: string): Promise<boolean> {
    let outcome: Omit<Utterance, "said">;
    try {
      const action = await this.live?.link.act({ action: { case: "instruction", value: said } });
      if (action) this.live?.follow(action);
      outcome = { understood: action?.statements };
    } catch (error) {
      outcome = { reply: complaint(error), unclear: reasonOf(error) === "UNCLEAR" };
    }
    this.utterances.value = [...this.utterances.peek(), { said, ...outcome }].slice(-mostUtterances);
    return outcome.reply === undefined;
  }

  /** A job fails long after it was given, and whoever gave it should hear of that. */
  note({ actions }: Frame) {
    for (const { order, state, statements, runner, error } of actions) {
      if (!order || state !== Action_State.FAILED || !statements) continue;
      const heading = `An order to ${this.world.plant.name(runner)} has failed`;
      announce({ tone: "refusal", heading, detail: complaint(error) });
    }
  }

  /** One who has no body has an agent's action done by that agent, if there is just one. */
  private asOrder(statements: string): string {
    const { plant } = this.world;
    const type = plant.description.actions.find(({ name }) => name === calledIn(statements))?.agent;
    const [agent, other] = type ? plant.instancesOf(type) : [];
    const bodiless = !this.live?.link.participant.peek()?.body;
    return agent && !other && bodiless && plant.does("order") ? `order ${agent} { ${statements} }` : statements;
  }

  private async become(body: string) {
    await this.live?.link.takeBody(body);
    await this.live?.link.whenLive();
  }
}
