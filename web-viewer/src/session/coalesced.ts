/**
 * Gives a function that has `work` run, never twice at once. Calls that come meanwhile are served by one more run, so
 * the last of them always sees a run that began after it.
 */
export function coalesced(work: () => Promise<void>, onFailure: (error: unknown) => void): () => void {
  let [busy, wanted] = [false, false];
  const run = async () => {
    busy = true;
    while (wanted) {
      wanted = false;
      await work().catch(onFailure);
    }
    busy = false;
  };
  return () => {
    wanted = true;
    if (!busy) void run();
  };
}
