import { Copy, ExternalLink } from "lucide-preact";
import { placesIn, roleTitle } from "../plant/places";
import { sessionAddress } from "../routes";
import { announce } from "../session/notices";
import { useVisit } from "../station/context";
import { Face } from "../station/top_bar";
import { IconButton } from "../widgets/buttons";
import { Section } from "../widgets/section";

async function copy(link: string, role: string) {
  try {
    await navigator.clipboard.writeText(link);
    announce({ tone: "good", heading: `Copied the link for: ${role}`, detail: link });
  } catch {
    // A page that comes over plain HTTP has no clipboard.
    prompt(`Copy the link for: ${role}`, link);
  }
}

export function People() {
  const {
    live,
    present: { plant },
    session,
  } = useVisit();
  const attendees = live?.attendees.value ?? [];
  return (
    <Section heading="People" aside={`${attendees.length} present`}>
      <ul class="people">
        {placesIn(plant).map(({ role, body, doc }) => {
          const name = roleTitle({ role, body }, plant);
          const link = new URL(sessionAddress({ session: session.id, role, body }), location.href).href;
          const here = attendees.filter((one) => one.role === role && (!body || one.body === body));
          return (
            <li key={link}>
              <strong title={doc}>{name}</strong>
              <span class="seated">
                {here.map((one) => (
                  <span key={one.name}>
                    <Face name={one.name} /> {one.name}
                  </span>
                ))}
              </span>
              <IconButton icon={Copy} label={`Copy the link for ${name}`} onClick={() => void copy(link, name)} />
              <a
                class="button icon"
                href={link}
                target="_blank"
                aria-label={`Open as ${name}`}
                title={`Open as ${name}`}
              >
                <ExternalLink />
              </a>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
