import type { Frame } from "#proto/world";
import type { Plant } from "../plant/plant";

/** One variable of many parts. */
export interface Packed {
  rows: ReadonlyMap<string, number>;
  width: number;
  numbers: Float32Array;
}

/** The name of the array that could hold a variable, and the part whose row it would be. */
export function arrayFor(path: string, plant: Plant): { name: string; part: string } | undefined {
  const part = plant.variables.locate(path)?.part;
  return part?.path ? { name: `${part.types[0]}${path.slice(part.path.length)}`, part: part.path } : undefined;
}

/** The packed arrays that frames have brought. */
export class Arrays {
  /** Grows whenever a number may have come to lie elsewhere. Until then, each `Packed` is kept up to date. */
  arrangement = 0;
  private readonly all = new Map<string, Packed>();

  get(name: string): Packed | undefined {
    return this.all.get(name);
  }

  apply({ full, arrays }: Frame) {
    if (full && this.all.size > 0) {
      this.all.clear();
      this.arrangement++;
    }
    for (const [name, { newRows, parts, size, floats }] of Object.entries(arrays)) {
      // In the message they are not aligned.
      const [known, width, numbers] = [this.all.get(name), Math.max(size, 1), new Float32Array(floats.slice().buffer)];
      if (known?.width === width && !newRows) {
        known.numbers = numbers;
        continue;
      }
      const rows = known && !newRows ? known.rows : new Map(parts.map((part, row) => [part, row]));
      this.all.set(name, { rows, width, numbers });
      this.arrangement++;
    }
  }
}
