// Pages and pictures that the server makes. A browser sends no token for a link or an image, so with one they are
// fetched, and shown from memory.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { fetchFile } from "../protocol/call";
import { tokenFor } from "../protocol/tokens";
import { sessionFileAddress } from "../routes";
import { reportAs } from "../session/notices";

async function openInTab(address: string, session: string) {
  // A tab can be opened only while the click is fresh.
  const tab = open();
  try {
    const shown = URL.createObjectURL(await fetchFile(address, session));
    tab?.location.replace(shown);
  } catch (error) {
    tab?.close();
    reportAs("It cannot be shown")(error);
  }
}

interface LinkProps {
  session: string;
  file: "debrief" | "schematic.svg";
  seenBy?: string;
  children: ComponentChildren;
}

export function SessionFileLink({ session, file, seenBy, children }: LinkProps) {
  const address = sessionFileAddress(session, file, seenBy);
  if (tokenFor(session)) return <button onClick={() => void openInTab(address, session)}>{children}</button>;
  return (
    <a class="button" href={address} target="_blank">
      {children}
    </a>
  );
}

/** An ornament, which is left out if it cannot be had. */
export function ServerPicture({ address }: { address: string }) {
  const [shown, setShown] = useState<string>();
  const [missing, setMissing] = useState(false);
  const needsToken = tokenFor("") !== "";
  useEffect(() => {
    if (!needsToken) return;
    const made = fetchFile(address, "").then((picture) => URL.createObjectURL(picture));
    made.then(setShown, () => setMissing(true));
    return () => void made.then(URL.revokeObjectURL, () => undefined);
  }, [address]);
  return missing ? null : <img src={needsToken ? shown : address} alt="" onError={() => setMissing(true)} />;
}
