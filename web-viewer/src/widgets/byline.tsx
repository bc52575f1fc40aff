/** Who did something, if they have a name. */
export const Byline = ({ who }: { who: string }) => (who && who !== "anonymous" ? <small>by {who}</small> : null);
