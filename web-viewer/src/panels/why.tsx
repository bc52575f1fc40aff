import { useVisit } from "../station/context";
import { WhyButton } from "../widgets/buttons";

interface Props {
  question: string;
  subject: string;
  at?: number;
  negated?: boolean;
}

/** A button that asks for causes, if the role may. */
export function Why({ question, subject, at, negated }: Props) {
  const visit = useVisit();
  if (!visit.asks(negated ? "why not" : "why")) return null;
  return <WhyButton question={question} onClick={() => visit.why(question, subject, { at, negated })} />;
}
