import { useState } from "preact/hooks";
import { complaint } from "../plant/words";
import { call } from "../protocol/call";
import { keepInvitation, keepServerToken, sessionOfToken } from "../protocol/tokens";
import { sessionAddress } from "../routes";
import { Brand } from "../widgets/brand";
import { submitted } from "../widgets/form";
import { usePageTitle } from "../widgets/page_title";

async function enter(token: string) {
  const session = sessionOfToken(token);
  const { joinToken } = await call("getAccess", {}, { session, token });
  if (!joinToken) return keepServerToken(token);
  keepInvitation(session, token);
  location.hash = sessionAddress({ session, role: joinToken.role, body: joinToken.body });
  location.reload();
}

export function SignIn() {
  const [failure, setFailure] = useState<unknown>();
  usePageTitle("Sign in");
  return (
    <main class="interlude">
      <form class="card" onSubmit={submitted((field) => void enter(field("token")).catch(setFailure))}>
        <Brand />
        <h1>Sign in</h1>
        <p>
          Instructors need the token of this server, which its operator has. Trainees need only their invitation link.
        </p>
        <label class="field">
          Token
          <input name="token" type="password" required autofocus autocomplete="current-password" />
        </label>
        {failure !== undefined && <p role="alert">{complaint(failure)}</p>}
        <button class="primary">Sign in</button>
      </form>
    </main>
  );
}
