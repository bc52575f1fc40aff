// The statements that take a plant apart and put it together, as far as the role may. Each is undefined if it may not.

import type { World } from "../session/world";

export const joinedTo = (port: string, world: World) => world.ports.get(port)?.connectedTo ?? [];

export const partingStatement = (path: string, { plant }: World) =>
  plant.does("disconnect") ? `disconnect ${path}` : undefined;

export const rejoiningStatement = (path: string, { plant }: World) =>
  plant.does("reconnect") || plant.does("connect") ? `reconnect ${path}` : undefined;

export const removalStatement = (part: string, { plant }: World) =>
  plant.does("remove") ? `remove ${part}` : undefined;

export function refittingStatement(part: string, world: World): string | undefined {
  if (!world.plant.does("restore") && !world.plant.does("add")) return undefined;
  const rejoin = world.plant.parts.get(part)?.ports.length && rejoiningStatement(part, world);
  return rejoin ? `add ${part}; ${rejoin}` : `add ${part}`;
}

/** Whether two ports are of one kind, in the plant, and not yet joined. */
export function canJoin(port: string, other: string, world: World): boolean {
  const [a, b] = [world.plant.ports.get(port), world.plant.ports.get(other)];
  if (!a || !b || port === other || a.connector !== b.connector || !world.plant.does("connect")) return false;
  return world.isPresent(a.part.path) && world.isPresent(b.part.path) && !joinedTo(port, world).includes(other);
}
