import { Play, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import { launch, type Model } from "../session/launch";
import { reportAs } from "../session/notices";

export function LaunchButtons({ model }: { model: Model }) {
  const [busy, setBusy] = useState(false);
  const start = (as: "instructor" | "alone") => {
    setBusy(true);
    void launch(model, as)
      .catch(reportAs("The session did not start"))
      .finally(() => setBusy(false));
  };
  return (
    <>
      <button class="primary" disabled={busy} onClick={() => start("alone")}>
        <Play /> Practise
      </button>
      <button disabled={busy} onClick={() => start("instructor")}>
        <Users /> Instruct
      </button>
    </>
  );
}
