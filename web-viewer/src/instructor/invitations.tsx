import { timestampDate } from "@bufbuild/protobuf/wkt";
import { Copy, Ticket } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { JoinToken } from "#proto/tokens";
import { roleTitle } from "../plant/places";
import { complaint } from "../plant/words";
import { call } from "../protocol/call";
import { invitationAddress } from "../routes";
import { reportAs } from "../session/notices";
import type { Place } from "../session/seat";
import { useVisit } from "../station/context";
import { Confirmation, Dialog } from "../widgets/dialog";
import { submitted } from "../widgets/form";
import { Section } from "../widgets/section";

const hour = 3600;
const lifetimes = { "An hour": hour, "A day": 24 * hour, "A week": 7 * 24 * hour, "Until it is revoked": 0 };
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function MadeLink({ link }: { link: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  useEffect(() => field.current?.select(), []);
  const copy = async () => {
    field.current?.select();
    // A page that comes over plain HTTP has no clipboard.
    if (!isSecureContext) return setCopied(document.execCommand("copy"));
    await navigator.clipboard.writeText(link);
    setCopied(true);
  };
  return (
    <>
      <p>Anybody who has this link can join in this role. It is shown only now.</p>
      <div class="row">
        <input ref={field} class="spring" aria-label="Invitation link" readOnly value={link} />
        <button class="primary" onClick={() => void copy().catch(() => setCopied(false))}>
          <Copy /> {copied ? "Copied" : "Copy"}
        </button>
      </div>
      {/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname) && (
        <p>
          It works only on this computer. For others, put the name of the server in place of{" "}
          <code>{location.hostname}</code>.
        </p>
      )}
    </>
  );
}

export function InvitationDialog({
  place,
  onMade,
  onClose,
}: {
  place: Place;
  onMade: () => void;
  onClose: () => void;
}) {
  const { plant } = useVisit().present;
  const [outcome, setOutcome] = useState<{ link?: string; failure?: unknown }>({});
  const make = submitted((field) => {
    const seconds = BigInt(field("lifetime"));
    const { session: sessionId, role, body } = place;
    const lifetime = seconds ? { seconds } : undefined;
    call("createJoinToken", { sessionId, role, body, label: field("label"), lifetime }).then(
      ({ token }) => {
        setOutcome({ link: new URL(invitationAddress(sessionId, token), location.href).href });
        onMade();
      },
      (failure: unknown) => setOutcome({ failure }),
    );
  });
  return (
    <Dialog heading={`Invite: ${roleTitle(place, plant)}`} onClose={onClose}>
      {outcome.link ? (
        <MadeLink link={outcome.link} />
      ) : (
        <form class="fields" onSubmit={make}>
          <label class="field">
            For whom
            <input name="label" maxLength={33} placeholder="A person or a class" autocomplete="off" />
          </label>
          <label class="field">
            Works for
            <select name="lifetime">
              {Object.entries(lifetimes).map(([words, seconds]) => (
                <option value={seconds} selected={seconds === lifetimes["A day"]}>
                  {words}
                </option>
              ))}
            </select>
          </label>
          {outcome.failure !== undefined && (
            <p class="whole" role="alert">
              {complaint(outcome.failure)}
            </p>
          )}
          <div class="whole row end">
            <button class="primary">Make the link</button>
          </div>
        </form>
      )}
    </Dialog>
  );
}

/** It reads them again whenever `made` changes. */
export function InvitationList({ made }: { made: number }) {
  const { session, present } = useVisit();
  const sessionId = session.id;
  const [tokens, setTokens] = useState<JoinToken[]>([]);
  const [doomed, setDoomed] = useState<JoinToken>();
  const read = () =>
    void call("listJoinTokens", { sessionId }).then(
      ({ joinTokens }) => setTokens(joinTokens),
      () => undefined,
    );
  useEffect(read, [made]);
  if (tokens.length === 0) return null;

  const revoke = (id: string) => call("revokeJoinToken", { sessionId, id }).catch(reportAs("Not revoked")).then(read);
  const nameOf = (token: JoinToken) => [token.label, roleTitle(token, present.plant)].filter(Boolean).join(" · ");
  return (
    <Section heading="Invitations">
      <ul class="moments">
        {tokens.map((token) => (
          <li key={token.id}>
            <Ticket />
            <span>
              {nameOf(token)} {token.expireTime && <small>until {dates.format(timestampDate(token.expireTime))}</small>}
            </span>
            <button aria-label={`Revoke ${nameOf(token)}`} onClick={() => setDoomed(token)}>
              Revoke
            </button>
          </li>
        ))}
      </ul>
      {doomed && (
        <Confirmation
          heading="Revoke this invitation?"
          verb="Revoke it"
          onClose={() => setDoomed(undefined)}
          onConfirm={() => void revoke(doomed.id)}
        >
          Its link stops working, and those who came by it have to leave.
        </Confirmation>
      )}
    </Section>
  );
}
