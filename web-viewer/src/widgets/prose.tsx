/** Text from a model or from the server, in which names stand between backticks. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</>;
}
