import { createContext, type ComponentChildren } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { create } from "@bufbuild/protobuf";
import { AccessSchema, type Access } from "#proto/tokens";
import { call, reasonOf } from "../protocol/call";
import { invitationTo, serverToken } from "../protocol/tokens";
import { Interlude } from "../widgets/interlude";
import { SignIn } from "./sign_in";

const AccessContext = createContext(create(AccessSchema));

/** What this page's token is good for. */
export const useAccess = () => useContext(AccessContext);

/** Shows its children once the server has let this page in. `session` is empty on a page that is of none. */
export function Gate({ session, children }: { session: string; children: ComponentChildren }) {
  const invitation = invitationTo(session);
  const token = invitation || serverToken.value;
  const [answer, setAnswer] = useState<{ token: string; access?: Access; failure?: unknown }>();
  useEffect(() => {
    let wanted = true;
    void call("getAccess", {}, { session }).then(
      (access) => wanted && setAnswer({ token, access }),
      (failure: unknown) => wanted && setAnswer({ token, failure }),
    );
    return () => void (wanted = false);
  }, [token]);

  const { access, failure } = answer?.token === token ? answer : { access: undefined, failure: undefined };
  if (access) return <AccessContext.Provider value={access}>{children}</AccessContext.Provider>;
  if (reasonOf(failure) === "UNAUTHENTICATED" && !invitation) return <SignIn />;
  return <Interlude heading="Connecting" failure={failure} />;
}
