import { Type_Kind, type ActionDefinition_Parameter as Parameter } from "#proto/world";
import { isReference } from "../plant/offers";
import { literal, textLiteral, toShown, toSi, unitSymbol } from "../plant/quantities";
import { capital, inWords, title } from "../plant/words";
import { useVisit } from "../station/context";

/** Among more parts than this, one is named by typing its path. */
const mostChoices = 300;

const fieldName = ({ name }: Parameter) => `argument ${name}`;
const isNumber = ({ type }: Parameter) =>
  !type?.size && (type?.kind === Type_Kind.NUMBER || type?.kind === Type_Kind.INT);

/** What a form's fields give for some parameters, in the language. Those left empty are left out. */
export function argumentsIn(field: (name: string) => string, parameters: Parameter[]): Map<string, string> {
  const written = (parameter: Parameter, text: string) => {
    if (isNumber(parameter)) return literal(toSi(Number(text), parameter.type), parameter.type);
    return parameter.type?.kind === Type_Kind.TEXT ? textLiteral(text) : text;
  };
  const filled = parameters.filter((parameter) => field(fieldName(parameter)));
  return new Map(filled.map((parameter) => [parameter.name, written(parameter, field(fieldName(parameter)))]));
}

export function ArgumentField({ parameter, choices }: { parameter: Parameter; choices?: string[] }) {
  const { plant } = useVisit().present;
  const { type, low, high, defaultExpression } = parameter;
  const common = { name: fieldName(parameter), required: !defaultExpression };
  const instances = isReference(parameter) ? (choices ?? plant.instancesOf(type?.name ?? "")) : [];
  const listed = isReference(parameter) && instances.length <= mostChoices;
  const options = listed
    ? instances.map((path) => [path, capital(plant.name(path))])
    : type?.kind === Type_Kind.BOOL
      ? [
          ["true", "Yes"],
          ["false", "No"],
        ]
      : type?.enumValues.map((value) => [value, title(value)]);
  const shown = (si?: number) => (si === undefined ? undefined : toShown(si, type));
  return (
    <label class="field">
      {capital(inWords(parameter.name))}
      {unitSymbol(type) && ` (${unitSymbol(type)})`}
      {options?.length || listed ? (
        <select {...common}>
          {defaultExpression && <option value="">As usual</option>}
          {options?.map(([value, name]) => (
            <option value={value}>{name}</option>
          ))}
        </select>
      ) : isNumber(parameter) ? (
        <input
          {...common}
          type="number"
          step={type?.kind === Type_Kind.INT ? 1 : "any"}
          min={shown(low)}
          max={shown(high)}
          placeholder={defaultExpression}
        />
      ) : (
        <input {...common} placeholder={defaultExpression || instances[0]} />
      )}
    </label>
  );
}
