// A crowd has hundreds of thousands of variables. Those of a part that is `like` another are made only when asked for.

import type { Part, Variable, Variable_Kind } from "#proto/world";

const moved = (variable: Variable, { path, like }: Part) => ({
  ...variable,
  path: path + variable.path.slice(like.length),
});

/** A part of a brief description, with what was left out of it. */
export function filledIn(part: Part, earlier: ReadonlyMap<string, Part>): Part {
  const model = part.like ? earlier.get(part.like) : undefined;
  if (!model) return part;
  let variables: Variable[] | undefined;
  return {
    ...part,
    doc: model.doc,
    get variables() {
      return (variables ??= model.variables.map((variable) => moved(variable, part)));
    },
  };
}

/** The variables of all parts, by path. */
export class Variables {
  readonly size: number = 0;
  private readonly described = new Map<string, { part: Part; model: Variable }>();
  private readonly kinds = new Map<Variable_Kind, Variable[]>();

  constructor(private readonly parts: ReadonlyMap<string, Part>) {
    for (const part of parts.values()) {
      this.size += this.modelOf(part).variables.length;
      if (!part.like) for (const model of part.variables) this.described.set(model.path, { part, model });
    }
  }

  /** A variable's part, and a variable that is the same but perhaps for its path. */
  locate(path: string): { part: Part; model: Variable } | undefined {
    const described = this.described.get(path);
    if (described) return described;
    for (let dot = path.lastIndexOf("."); dot > 0; dot = path.lastIndexOf(".", dot - 1)) {
      const part = this.parts.get(path.slice(0, dot));
      if (!part) continue;
      const model = part.like ? this.described.get(part.like + path.slice(dot))?.model : undefined;
      return model && { part, model };
    }
    return undefined;
  }

  get(path: string): Variable | undefined {
    const found = this.locate(path);
    return found?.part.like ? found.part.variables.find((one) => one.path === path) : found?.model;
  }

  has(path: string): boolean {
    return this.locate(path) !== undefined;
  }

  ofKind(kind: Variable_Kind): Variable[] {
    const within = (part: Part) => {
      const models = this.modelOf(part).variables.filter((one) => one.kind === kind);
      return part.like ? models.map((one) => moved(one, part)) : models;
    };
    const all = this.kinds.get(kind) ?? [...this.parts.values()].flatMap(within);
    this.kinds.set(kind, all);
    return all;
  }

  private modelOf(part: Part): Part {
    return (part.like && this.parts.get(part.like)) || part;
  }
}
