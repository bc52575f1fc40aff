// Statements and events in English. Statements of a form that is not known here are shown as they are.

import { Variable_Kind, type ActionDefinition, type Event } from "#proto/world";
import type { Plant } from "./plant";
import { figures, isShare } from "./quantities";
import { capital, inWords, splitOutside, title } from "./words";

/** An action's first phrase, with what is known of its arguments by the names of their parameters. */
export function phrase(action: ActionDefinition, given: ReadonlyMap<string, string>, plant: Plant): string {
  const subjects = action.parameters.filter(({ name }) => given.has(name)).map(({ name }) => ` {${name}}`);
  const pattern = action.phrases[0] ?? inWords(action.name) + subjects.join(",");
  return pattern.replace(/\{(\w+)\}/gu, (_, name: string) => {
    const argument = given.get(name);
    if (argument === undefined) return "…";
    return plant.partOf(argument) ? plant.name(argument) : argument;
  });
}

function callPhrase(name: string, list: string, plant: Plant): string {
  const action = plant.description.actions.find((action) => action.name === name);
  if (!action) return `${inWords(name)} ${list}`.trimEnd();
  const given = splitOutside(list, ",").map((argument, index): [string, string] => {
    const [, parameter, value] = /^(\w+) *= *([^=].*)$/u.exec(argument) ?? [];
    return [parameter ?? action.parameters[index]?.name ?? "", value ?? argument];
  });
  return phrase(action, new Map(given), plant);
}

function valuePhrase(path: string, value: string, plant: Plant): string {
  const variable = plant.variables.get(path);
  return variable && isShare(variable) && Number.isFinite(Number(value)) ? `${figures(Number(value) * 100)} %` : value;
}

function settingPhrase(path: string, value: string, plant: Plant): string {
  const name = plant.name(path);
  if (plant.variables.get(path)?.kind === Variable_Kind.FAULT) {
    if (/^(false|0)( |$)/.test(value)) return `clear the fault ${name}`;
    return `fault: ${name}${value === "true" ? "" : ` ${valuePhrase(path, value, plant)}`}`;
  }
  if (value === "true" || value === "false") return `set ${name}: ${value === "true" ? "yes" : "no"}`;
  return `set ${name} to ${valuePhrase(path, value, plant)}`;
}

const orderForm = /^order (\S+)(?: priority \S+)?(?: for \w+ in \w+)?(?: when ([^{]+))? \{([^]*)\}$/u;

/** What an order is to do. Work that is more than a row of simple statements is only named as such. */
function work(order: string, plant: Plant): string {
  const [, , condition, block = order] = orderForm.exec(order) ?? [];
  const deeds = block.includes("\n") ? "follow a procedure" : clauses(block, plant);
  if (!condition) return deeds;
  const words = condition.replace(/\p{L}[\p{L}\d_]*([._][\p{L}\d_]+)+/gu, (path) => plant.name(path));
  return `when ${words}, ${deeds}`;
}

export const workPhrase = (order: string, plant: Plant) => capital(work(order, plant));

function clause(statement: string, plant: Plant): string {
  const name = (path: string) => plant.name(path);
  const forms: [RegExp, (a: string, b: string, c: string) => string][] = [
    [/^(?:atomic|as \S+) \{(.*)\}$/s, (inner) => clauses(inner, plant)],
    [orderForm, (agent) => `${name(agent)}: ${work(statement, plant)}`],
    [/^(take over|dismiss) (.+)$/, (word, agent) => `${word} ${name(agent)}`],
    [/^wait until (.+)$/, (condition) => `when ${condition}`],
    [/^wait (.+)$/, (time) => `wait ${time}`],
    [/^ramp (.+) to (.+) over (.+)$/, (path, to, time) => `${settingPhrase(path, to, plant)} over ${time}`],
    [/^hold (.+?) = (.+) until false$/, (path, at) => `hold ${name(path)}${at === "true" ? "" : ` at ${at}`}`],
    [/^(disconnect|reconnect) (.+)$/, (word, path) => `${word} ${name(path)}`],
    [/^connect (.+)$/, (ports) => `join ${splitOutside(ports, ",").map(name).join(" to ")}`],
    [/^remove (.+)$/, (path) => `take out ${name(path)}`],
    [/^add (\S+): (\w+)/u, (path, type) => `add ${inWords(path)} (${inWords(type)})`],
    [/^add (.+)$/, (path) => `put back ${name(path)}`],
    [/^(.+?) := (.+)$/, (path, value) => settingPhrase(path, value, plant)],
    [/^(?:return |start )?([\p{L}\d_]+)\((.*)\)$/u, (action, list) => callPhrase(action, list, plant)],
  ];
  for (const [pattern, say] of forms) {
    const match = pattern.exec(statement);
    if (match) return say(match[1] ?? "", match[2] ?? "", match[3] ?? "");
  }
  return statement;
}

function clauses(statements: string, plant: Plant): string {
  return splitOutside(statements, ";\n")
    .map((statement) => clause(statement, plant))
    .join(", then ");
}

export const paraphrase = (statements: string, plant: Plant) => capital(clauses(statements, plant));

export function processPhrase(name: string, participants: string[], plant: Plant): string {
  const places = participants.map((path) => plant.name(path)).join(", ");
  return title(name) + (places && ` at ${places}`);
}

export function factPhrase(fact: string, plant: Plant): string {
  const [, relation = fact, list = ""] = /^([^(]+)\((.*)\)$/.exec(fact) ?? [];
  const subjects = splitOutside(list, ",").map((path) => plant.name(path));
  return title(relation) + (list && `: ${subjects.join(", ")}`);
}

export function eventPhrase(event: Event, plant: Plant): string {
  const subjects = splitOutside(event.subject, ",");
  const subject = capital(plant.name(event.subject) || "the plant");
  const detail = event.detail && `: ${event.detail}`;
  switch (event.kind) {
    case "start":
      return processPhrase(event.name, subjects, plant);
    case "end":
      return `${processPhrase(event.name, subjects, plant)} has ended`;
    case "mode":
      return `${subject}: ${inWords(event.name)}`;
    case "landmark":
      return `${subject} reaches ${inWords(event.name)}`;
    case "action":
      return title(event.name);
    case "done":
    case "failed":
    case "cancelled":
      return `${title(event.name)} ${event.kind}${detail}`;
    case "structure":
      return paraphrase(`${event.name} ${event.subject}`, plant);
    case "goal":
      return `Goal met: ${inWords(event.name)}`;
    case "violation":
      return `Property violated: ${inWords(event.name)}`;
    case "score":
      return `${event.points > 0 ? "+" : ""}${figures(event.points)} points${event.name && `: ${event.name}`}`;
    case "finish":
      return `Exercise ${event.name}${detail}`;
    case "jump":
    case "zeno":
      return `Sudden change in ${subjects.map((path) => plant.name(path)).join(", ")}`;
    default:
      return title(event.name || event.kind);
  }
}
