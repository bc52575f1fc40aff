import { builtInRoles } from "../session/launch";
import type { Plant } from "./plant";
import { capital, title } from "./words";

export function roleTitle({ role, body }: { role: string; body: string }, plant: Plant): string {
  return title(role) + (body && ` (${capital(plant.name(body))})`);
}

/** Each role that can be taken, once for each of its bodies: the scenario's own first, and the instructor's last. */
export function placesIn(plant: Plant) {
  const rank = (name: string) => (name === "instructor" ? 2 : Number(builtInRoles.includes(name)));
  return plant.description.roles
    .toSorted((a, b) => rank(a.name) - rank(b.name))
    .flatMap(({ name: role, doc, bodies }) => {
      const chosen = role === "instructor" || bodies.length === 0 ? [""] : bodies;
      return chosen.map((body) => ({ role, body, doc }));
    });
}
