import { ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Part } from "#proto/world";
import { ownerPath } from "../plant/plant";
import { capital, inWords } from "../plant/words";
import { useVisit } from "../station/context";

const mostListed = 60;

export function PartList({ parts }: { parts: Part[] }) {
  const visit = useVisit();
  return (
    <ul class="parts">
      {parts.slice(0, mostListed).map(({ path, types, present }) => (
        <li key={path}>
          <button onClick={() => visit.open(path)}>
            <span>{capital(visit.world.plant.name(path))}</span>
            <small>{present ? inWords(types[0] ?? "") : "taken out"}</small>
            <ChevronRight />
          </button>
        </li>
      ))}
      {parts.length > mostListed && <li class="empty">And {parts.length - mostListed} more.</li>}
    </ul>
  );
}

export function PartFinder() {
  const { plant } = useVisit().world;
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const matches = ({ path, types }: Part) =>
    wanted ? `${plant.name(path)} ${path} ${inWords(types[0] ?? "")}`.toLowerCase().includes(wanted) : !ownerPath(path);
  const found = plant.description.parts.filter((part) => part.path && matches(part));
  found.sort((a, b) => Number(plant.isInCrowd(a)) - Number(plant.isInCrowd(b)));
  return (
    <div class="section">
      <input
        type="search"
        aria-label="Find a part"
        placeholder="Find a part"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <PartList parts={found} />
      {found.length === 0 && <p class="empty">No part has that name.</p>}
    </div>
  );
}
