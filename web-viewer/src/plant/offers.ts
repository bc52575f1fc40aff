// Which of the model's actions go with which part.

import { Type_Kind, type ActionDefinition, type ActionDefinition_Parameter, type Part } from "#proto/world";
import { phrase } from "./paraphrase";
import { isOfType, type Plant } from "./plant";
import { inWords } from "./words";

/** An action, with those of its arguments that go without saying. */
export interface Offer {
  action: ActionDefinition;
  given: ReadonlyMap<string, string>;
  /** Narrower choices for a parameter than all the instances of its type. */
  choices?: ReadonlyMap<string, string[]>;
}

export const isReference = ({ type }: ActionDefinition_Parameter) =>
  type?.kind === Type_Kind.PART || type?.kind === Type_Kind.PORT;

export const openParameters = ({ action, given }: Offer) => action.parameters.filter(({ name }) => !given.has(name));

export const isComplete = (offer: Offer) => openParameters(offer).every((parameter) => parameter.defaultExpression);

export function callStatement({ action, given }: Offer): string {
  let inOrder = true;
  const written = action.parameters.flatMap(({ name }) => {
    const argument = given.get(name);
    inOrder &&= argument !== undefined;
    return argument === undefined ? [] : inOrder ? argument : `${name} = ${argument}`;
  });
  return `${action.name}(${written.join(", ")})`;
}

/** Fills in each required part or port of which the plant has only one. */
function withOnlyChoices(offer: Offer, plant: Plant): Offer {
  const given = new Map(offer.given);
  for (const parameter of openParameters(offer).filter(isReference)) {
    const [only, other] = offer.choices?.get(parameter.name) ?? plant.instancesOf(parameter.type?.name ?? "");
    if (only && !other && !parameter.defaultExpression) given.set(parameter.name, only);
  }
  return { ...offer, given };
}

/** Whether the plant has something for each part or port that an action needs. */
const isPossible = ({ parameters }: ActionDefinition, plant: Plant) =>
  parameters.every(
    (one) => !isReference(one) || one.defaultExpression || plant.instancesOf(one.type?.name ?? "").length > 0,
  );

/** The actions that take this part, and then those that take one of its ports. */
export function offersOn(part: Part, plant: Plant): Offer[] {
  const offers = plant.description.actions.flatMap((action) => {
    for (const { name, type } of action.parameters) {
      const ports = part.ports.filter(({ connector }) => type?.kind === Type_Kind.PORT && connector === type.name);
      const fits = type?.kind === Type_Kind.PART && isOfType(part, type.name);
      if (fits) return withOnlyChoices({ action, given: new Map([[name, part.path]]) }, plant);
      const choices = new Map([[name, ports.map(({ path }) => path)]]);
      if (ports.length > 0) return withOnlyChoices({ action, given: new Map(), choices }, plant);
    }
    return [];
  });
  const takesAnyPart = ({ action, given }: Offer) =>
    Number(action.parameters.some(({ name, type }) => given.has(name) && !type?.name));
  return offers
    .filter(({ action }) => isPossible(action, plant))
    .sort((a, b) => Number(!b.choices) - Number(!a.choices) || takesAnyPart(a) - takesAnyPart(b));
}

/** The actions that are no one part's. */
export function procedures(plant: Plant): Offer[] {
  return plant.description.actions
    .filter((action) => !action.parameters.some((parameter) => isReference(parameter) && !parameter.defaultExpression))
    .map((action) => ({ action, given: new Map() }));
}

/**
 * The action that moves a part's handle up or down, for a role that cannot set it. The protocol does not say what an
 * action does, so this goes by its verb, and the user reads its phrase before letting go.
 */
export function offerToMove(part: Part, handle: string, up: boolean, plant: Plant): Offer | undefined {
  const shuts = /^(closed|shut)$/.test(inWords(handle));
  const verbs = up
    ? `switch on|turn on|start|press|push|raise|${shuts ? "close|shut" : "open"}`
    : `switch off|turn off|stop|lower|${shuts ? "open" : "close|shut"}`;
  const pattern = new RegExp(`^(${verbs})\\b`);
  return offersOn(part, plant).find(
    (offer) => isComplete(offer) && pattern.test(phrase(offer.action, offer.given, plant)),
  );
}
