import { Matrix4, Quaternion, Vector3 } from "three";
import { Solid_Kind, type Solid } from "#proto/scene";
import type { World } from "../session/world";
import { measured } from "./measures";

/** Each is 1 across from its middle, or for a box 1 wide. A cylinder and a cone are 1 long, on the y axis. */
export type Primitive = "box" | "sphere" | "cylinder" | "cone";

export interface Look {
  /** The part that a click on it selects; empty for the scenario. */
  owner: string;
  /** Whether it is not known how it stands. */
  uncertain: boolean;
}

export interface Onlooker {
  /** The matrix is valid only during the call. */
  shape(primitive: Primitive, matrix: Matrix4, colour: string, look: Look): void;
  caption(owner: string, at: Vector3): void;
}

interface Setting extends Look {
  part: string;
  matrix: Matrix4;
}

const axes = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)] as const;
const unturned = new Quaternion();
const drops = 28;
const flightSeconds = 0.6;
const goldenAngle = Math.PI * (3 - Math.sqrt(5));

/** Works out where every shape of a scene is in a world. All movement follows simulated time. */
export class Poser {
  private readonly spun = new WeakMap<Solid, Map<string, number>>();
  private readonly placed = new Matrix4();
  private time = 0;
  private elapsed = 0;

  constructor(private readonly onlooker: Onlooker) {}

  pose(world: World) {
    this.elapsed = world.time - this.time;
    this.time = world.time;
    const matrix = new Matrix4();
    for (const { solids, parts } of world.schematic.scene?.forms ?? []) {
      for (const part of parts) {
        if (part && !world.isPresent(part)) continue;
        for (const solid of solids) this.place(solid, { part, owner: part, uncertain: false, matrix }, world);
      }
    }
  }

  private place(solid: Solid, setting: Setting, world: World) {
    const read = (measure: Solid["amount"]) => measured(measure, setting.part, world);
    const [from = new Vector3(), to = from] = solid.points.map(({ x, y, z }) => new Vector3(read(x), read(y), read(z)));
    if (!Number.isFinite(from.lengthSq() + to.lengthSq())) return;
    if (!solid.conditions.every((condition) => read(condition) > 0)) return;
    if (solid.kind < Solid_Kind.MOVE) return this.shape(solid, from, to, read(solid.amount), setting);
    const inner = this.within(solid, from, read(solid.amount), setting);
    if (inner) for (const each of solid.solids) this.place(each, inner, world);
  }

  private within(block: Solid, vector: Vector3, amount: number, setting: Setting): Setting | undefined {
    const moved = (by: Matrix4) => ({ ...setting, matrix: by.premultiply(setting.matrix) });
    const turned = (angle: number) => moved(new Matrix4().makeRotationAxis(axes[block.axis] ?? axes[2], angle));
    switch (block.kind) {
      case Solid_Kind.MOVE:
        return moved(new Matrix4().makeTranslation(vector));
      case Solid_Kind.AIM: {
        const pitch = new Matrix4().makeRotationY(-Math.atan2(vector.z, Math.hypot(vector.x, vector.y)));
        return moved(new Matrix4().makeRotationZ(Math.atan2(vector.y, vector.x)).multiply(pitch));
      }
      case Solid_Kind.TURN:
        return Number.isFinite(amount) ? turned(amount) : { ...setting, uncertain: true };
      case Solid_Kind.SPIN: {
        const angles = this.spun.get(block) ?? new Map<string, number>();
        const angle = (angles.get(setting.part) ?? 0) + (Number.isFinite(amount) ? amount * this.elapsed : 0);
        this.spun.set(block, angles.set(setting.part, angle));
        return turned(angle);
      }
      case Solid_Kind.OF:
        return { ...setting, owner: block.part };
      default:
        return block.kind === Solid_Kind.IF ? setting : undefined;
    }
  }

  private shape({ kind, colour }: Solid, from: Vector3, to: Vector3, radius: number, setting: Setting) {
    const put = (primitive: Primitive, middle: Vector3, turn: Quaternion, size: Vector3) => {
      if (!(Math.min(size.x, size.y, size.z) > 0)) return;
      this.placed.compose(middle, turn, size).premultiply(setting.matrix);
      this.onlooker.shape(primitive, this.placed, colour, setting);
    };
    const ball = (centre: Vector3, size = radius) => put("sphere", centre, unturned, new Vector3().setScalar(size));
    const span = to.clone().sub(from);
    const middle = from.clone().addScaledVector(span, 0.5);
    if (kind === Solid_Kind.CAPTION) return this.onlooker.caption(setting.owner, from.applyMatrix4(setting.matrix));
    if (kind === Solid_Kind.SPHERE) return ball(from);
    if (kind === Solid_Kind.BOX)
      return put("box", middle, unturned, new Vector3(Math.abs(span.x), Math.abs(span.y), Math.abs(span.z)));

    const along = new Quaternion().setFromUnitVectors(axes[1], span.clone().normalize());
    if (kind === Solid_Kind.CAPSULE) for (const end of [from, to]) ball(end);
    if (kind === Solid_Kind.CAPSULE || kind === Solid_Kind.CYLINDER || kind === Solid_Kind.CONE)
      put(kind === Solid_Kind.CONE ? "cone" : "cylinder", middle, along, new Vector3(radius, span.length(), radius));
    if (kind !== Solid_Kind.SPRAY) return;
    for (let drop = 0; drop < drops; drop++) {
      const flown = (this.time / flightSeconds + ((drop * 11) % drops) / drops) % 1;
      const aside = new Vector3().setFromCylindricalCoords(radius * Math.sqrt(drop / drops), drop * goldenAngle, 0);
      ball(aside.applyQuaternion(along).add(span).multiplyScalar(flown).add(from), 0.01 + radius / 25);
    }
  }
}
