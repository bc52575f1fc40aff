import { Link2, Unlink2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Part } from "#proto/world";
import { canJoin, joinedTo, partingStatement, rejoiningStatement } from "../plant/joints";
import { capital } from "../plant/words";
import { useVisit } from "../station/context";
import { submitted } from "../widgets/form";

function JoiningForm({ port, onDone }: { port: string; onDone: () => void }) {
  const visit = useVisit();
  const { world } = visit;
  const isLoose = (other: string) => Number(joinedTo(other, world).length === 0);
  const others = [...world.plant.ports.keys()].filter((other) => canJoin(port, other, world));
  const join = submitted((field) => {
    visit.perform(field("other") ? `connect ${port}, ${field("other")}` : `reconnect ${port}`);
    onDone();
  });
  return (
    <form class="inset" onSubmit={join}>
      <label class="field">
        Join it to
        <select name="other">
          <option value="">Where it was before</option>
          {others
            .sort((a, b) => isLoose(b) - isLoose(a))
            .map((other) => (
              <option key={other} value={other}>
                {capital(world.plant.name(other)) + (isLoose(other) ? ", loose" : "")}
              </option>
            ))}
        </select>
      </label>
      <button class="primary">Join them</button>
    </form>
  );
}

function Joint({ port }: { port: string }) {
  const visit = useVisit();
  const { world } = visit;
  const [choosing, setChoosing] = useState(false);
  const [others, name] = [joinedTo(port, world), world.plant.name(port)];
  const joined = others.length > 0;
  const statement = joined ? partingStatement(port, world) : rejoiningStatement(port, world);
  const verb = joined ? "Disconnect" : "Join";
  const work = () =>
    !joined && world.plant.does("connect") ? setChoosing(!choosing) : statement && visit.perform(statement);
  return (
    <li>
      <div class="joint" data-loose={!joined}>
        {joined ? <Link2 /> : <Unlink2 />}
        <span>
          <strong>{capital(world.plant.shortName(port))}</strong>{" "}
          {joined ? `to ${others.map((other) => world.plant.name(other)).join(", ")}` : "is loose"}
        </span>
        {statement && (
          <button aria-label={`${verb} ${name}`} disabled={!visit.isNow} onClick={work}>
            {verb}
          </button>
        )}
      </div>
      {choosing && !joined && <JoiningForm port={port} onDone={() => setChoosing(false)} />}
    </li>
  );
}

export function JointList({ part }: { part: Part }) {
  return (
    <ul class="joints">
      {part.ports.map(({ path }) => (
        <Joint key={path} port={path} />
      ))}
    </ul>
  );
}
