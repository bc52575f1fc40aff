import { Variable_Kind, type Description, type Part, type RoleDefinition, type Variable } from "#proto/world";
import { filledIn, Variables } from "./variables";
import { inWords, splitOutside, title } from "./words";

export const ownerPath = (path: string) => splitOutside(path, ".").slice(0, -1).join(".");

/** The type `Part`, which any part has, comes with no name. */
export const isOfType = (part: Part, typeName: string) => !typeName || part.types.includes(typeName);

/** More parts of one type than this are a crowd. */
export const mostIndividuals = 32;

/** A description, indexed: what the plant is made of, what its pieces are called, and what the role may do. */
export class Plant {
  readonly description: Description;
  readonly parts = new Map<string, Part>();
  readonly variables: Variables;
  readonly ports = new Map<string, { part: Part; connector: string }>();
  readonly role: RoleDefinition | undefined;
  private readonly typeUses = new Map<string | undefined, number>();
  private readonly instances = new Map<string, string[]>();
  private readonly labelUses = new Map<string, number>();

  constructor(description: Description) {
    this.role = description.roles.find((role) => role.name === description.role);
    for (const given of description.parts) {
      const part = filledIn(given, this.parts);
      this.parts.set(part.path, part);
      this.typeUses.set(part.types[0], (this.typeUses.get(part.types[0]) ?? 0) + 1);
      this.labelUses.set(part.label, (this.labelUses.get(part.label) ?? 0) + 1);
      for (const { path, connector } of part.ports) this.ports.set(path, { part, connector });
    }
    this.description = { ...description, parts: [...this.parts.values()] };
    this.variables = new Variables(this.parts);
  }

  get scenario(): Part | undefined {
    return this.parts.get("");
  }

  get title(): string {
    return this.scenario?.label || title(this.scenario?.types[0] ?? "");
  }

  /** Whether the role may use a statement: one of the words of `RoleDefinition.does`. */
  does(word: string): boolean {
    return this.role?.does.some((right) => right === word || right === "everything") ?? false;
  }

  asks(question: string): boolean {
    return this.role?.asks.includes(question) ?? false;
  }

  canSet(variable: Variable): boolean {
    if (variable.following) return false;
    return variable.kind === Variable_Kind.INPUT ? this.does("set") : this.does("everything");
  }

  isInCrowd({ types }: Part): boolean {
    return (this.typeUses.get(types[0]) ?? 0) > mostIndividuals;
  }

  /** The part that a path names, or that has the port or variable. */
  partOf(path: string): Part | undefined {
    return this.parts.get(path) ?? this.ownerOf(path);
  }

  /** What to call a part, port or variable within its own part. */
  shortName(path: string): string {
    const owner = this.ownerOf(path);
    if (!owner) return this.name(path);
    return inWords(owner.path ? path.slice(owner.path.length + 1) : path);
  }

  /** What to call a part, port or variable. A label serves only if no other part has it. */
  name(path: string): string {
    const part = this.parts.get(path);
    if (part) return part.label && this.labelUses.get(part.label) === 1 ? part.label : inWords(path);
    const owner = this.ownerOf(path);
    if (!owner?.path) return inWords(path);
    const [whole, own] = [this.name(owner.path), this.shortName(path)];
    return this.ports.has(path) ? `${whole} (${own})` : `${whole} ${own}`;
  }

  /** The parts or ports that can stand for a parameter of this type. */
  instancesOf(typeName: string): string[] {
    const known = this.instances.get(typeName);
    if (known) return known;
    const parts = this.description.parts.filter((part) => part.path && part.present && isOfType(part, typeName));
    const ports = [...this.ports].filter(([, port]) => port.connector === typeName && port.part.present);
    const paths = [...parts.map((part) => part.path), ...ports.map(([path]) => path)];
    this.instances.set(typeName, paths);
    return paths;
  }

  private ownerOf(path: string): Part | undefined {
    return this.ports.get(path)?.part ?? this.variables.locate(path)?.part;
  }
}
