import { complaint } from "../plant/words";
import { homeAddress } from "../routes";
import { Brand } from "./brand";

export const Busy = ({ children }: { children: string }) => (
  <p class="busy" role="status">
    {children}
  </p>
);

/** A whole page that says what is being waited for, or why it will not come. */
export function Interlude({ heading, failure }: { heading: string; failure?: unknown }) {
  return (
    <main class="interlude">
      {failure ? (
        <div class="card">
          <Brand />
          <h1>This page cannot be opened</h1>
          <p role="alert">{complaint(failure)}</p>
          <div class="row">
            <button class="primary" onClick={() => location.reload()}>
              Try again
            </button>
            <a class="button" href={homeAddress}>
              Go to the start page
            </a>
          </div>
        </div>
      ) : (
        <Busy>{heading}</Busy>
      )}
    </main>
  );
}
