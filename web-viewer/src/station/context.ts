import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Visit } from "../session/visit";

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = useContext(VisitContext);
  if (!visit) throw new Error("this component belongs within a station");
  return visit;
}
