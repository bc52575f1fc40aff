import { Bookmark, GitBranch, Trash2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { ListSnapshotsResponse } from "#proto/station";
import { useAccess } from "../access/gate";
import { clockTime } from "../plant/quantities";
import { call } from "../protocol/call";
import { sessionAddress } from "../routes";
import { reportAs } from "../session/notices";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { submitted } from "../widgets/form";
import { Section } from "../widgets/section";

export function Snapshots() {
  const visit = useVisit();
  const { joinToken } = useAccess();
  const caller = visit.live?.link.caller;
  const [kept, setKept] = useState<ListSnapshotsResponse>();
  const read = () => void call("listSnapshots", { ...caller }).then(setKept, () => undefined);
  useEffect(read, [visit.live?.rewinds.value, visit.live?.link.state.value]);

  const take = submitted((field, form) => {
    const name = field("name") || `At ${clockTime(visit.present.time)}`;
    call("createSnapshot", { ...caller, name }).then(() => (form.reset(), read()), reportAs("No snapshot was taken"));
  });
  const forget = (name: string) => call("deleteSnapshot", { ...caller, name }).then(read, reportAs("Not deleted"));
  return (
    <Section heading="Snapshots">
      <form class="row" onSubmit={take}>
        <input
          name="name"
          class="spring"
          aria-label="Snapshot name"
          placeholder="Name this moment"
          maxLength={100}
          autocomplete="off"
        />
        <button disabled={!visit.isNow}>
          <Bookmark /> Save
        </button>
      </form>
      <ul class="moments">
        {kept?.snapshots.map(({ name, time, branchId }) => (
          <li key={name}>
            <Bookmark />
            <span>
              {name} <small>{clockTime(time) + (branchId && ", on a branch")}</small>
            </span>
            <button aria-label={`Restore ${name}`} onClick={() => visit.rewind({ case: "snapshot", value: name })}>
              Restore
            </button>
            <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => void forget(name)} />
          </li>
        ))}
        {kept?.branches.map(({ id, time, rewoundTo }, index) => (
          <li key={id}>
            <GitBranch />
            <span>
              {joinToken ? (
                `Branch ${index + 1}`
              ) : (
                <a
                  href={sessionAddress({ session: id, role: "", body: "" })}
                  target="_blank"
                  title="Replay it in a new tab"
                >
                  Branch {index + 1}
                </a>
              )}{" "}
              <small>
                left at {clockTime(time)} for {clockTime(rewoundTo)}
              </small>
            </span>
            <button
              aria-label={`Return to branch ${index + 1}`}
              onClick={() => visit.rewind({ case: "time", value: time }, id)}
            >
              Return
            </button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
