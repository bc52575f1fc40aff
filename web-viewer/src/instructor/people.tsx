import { Copy, ExternalLink, UserPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { useAccess } from "../access/gate";
import { placesIn, roleTitle } from "../plant/places";
import { sessionAddress } from "../routes";
import { announce } from "../session/notices";
import type { Place } from "../session/seat";
import { useVisit } from "../station/context";
import { Face } from "../station/top_bar";
import { IconButton } from "../widgets/buttons";
import { Section } from "../widgets/section";
import { InvitationDialog, InvitationList } from "./invitations";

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
  const { tokenRequired, joinToken } = useAccess();
  const [inviting, setInviting] = useState<Place>();
  const [made, setMade] = useState(0);
  return (
    <>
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
                {!joinToken && (
                  <>
                    {tokenRequired ? (
                      <IconButton
                        icon={UserPlus}
                        label={`Invite: ${name}`}
                        onClick={() => setInviting({ session: session.id, role, body })}
                      />
                    ) : (
                      <IconButton
                        icon={Copy}
                        label={`Copy the link for ${name}`}
                        onClick={() => void copy(link, name)}
                      />
                    )}
                    <a
                      class="button icon"
                      href={link}
                      target="_blank"
                      aria-label={`Open as ${name}`}
                      title={`Open as ${name}`}
                    >
                      <ExternalLink />
                    </a>
                  </>
                )}
              </li>
            );
          })}
        </ul>
        {inviting && (
          <InvitationDialog place={inviting} onMade={() => setMade(made + 1)} onClose={() => setInviting(undefined)} />
        )}
      </Section>
      {!joinToken && <InvitationList made={made} />}
    </>
  );
}
