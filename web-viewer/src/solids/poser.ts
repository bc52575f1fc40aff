import { Matrix4, Quaternion, Vector3 } from "three";
import { Solid_Kind, type Measure, type Solid, type Solid_Triple } from "#proto/scene";
import { termsOfPoints } from "./measures";
import type { Troupe } from "./troupe";

/** Each is 1 across from its middle, or for a box 1 wide. A cylinder and a cone are 1 long, on the y axis. */
export type Primitive = "box" | "sphere" | "cylinder" | "cone";

/** What never changes about a shape. */
export interface Style {
  primitive: Primitive;
  colour: string;
  /** Whether its place follows a variable. */
  travels: boolean;
  /** How many figures have it. */
  figures: number;
}

export interface Look {
  /** The part that a click on it selects; empty for the scenario. */
  owner: string;
  /** Whether it is not known how it stands. */
  uncertain: boolean;
}

/** What these are given is valid only during the call. */
export interface Onlooker {
  /** Gives what is to be called for each shape of a style. */
  brush(style: Style): (matrix: Matrix4, look: Look) => void;
  caption(owner: string, at: Vector3, figures: number): void;
}

interface Setting {
  matrix: Matrix4;
  travels: boolean;
}

type Step = () => void;

const axes = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)] as const;
const unturned = new Quaternion();
const drops = 28;
const flightSeconds = 0.6;
const goldenAngle = Math.PI * (3 - Math.sqrt(5));

// A crowd is posed sixty times a second, and so nothing is allocated for a shape.
const [from, to, span, middle, size, aside] = [
  new Vector3(),
  new Vector3(),
  new Vector3(),
  new Vector3(),
  new Vector3(),
  new Vector3(),
];
const along = new Quaternion();
const placed = new Matrix4();

/** Turns the x axis onto a vector, with no roll. */
function aim(matrix: Matrix4, { x, y, z }: Vector3): Matrix4 {
  const level = Math.sqrt(x * x + y * y);
  const length = Math.sqrt(level * level + z * z);
  const cos = level > 0 ? x / level : 1;
  const sin = level > 0 ? y / level : 0;
  const flat = length > 0 ? level / length : 1;
  const rise = length > 0 ? z / length : 0;
  return matrix.set(cos * flat, -sin, -cos * rise, 0, sin * flat, cos, -sin * rise, 0, rise, 0, flat, 0, 0, 0, 0, 1);
}

/** Works out where every shape of one form's figures is. Spins and sprays follow simulated time. */
export class Poser {
  private readonly look: Look = { owner: "", uncertain: false };
  private readonly step: Step;
  private figure = 0;
  private time = 0;
  private elapsed = 0;

  constructor(
    readonly troupe: Troupe,
    private readonly onlooker: Onlooker,
  ) {
    this.step = this.all(troupe.form.solids, { matrix: new Matrix4(), travels: false });
  }

  pose(time: number) {
    this.elapsed = time - this.time;
    this.time = time;
    for (const figure of this.troupe.figures) {
      this.figure = figure;
      this.look.owner = this.troupe.form.parts[figure] ?? "";
      this.step();
    }
  }

  /** What it gives is NaN if the measure has no value. */
  private measure(measure: Measure | undefined): () => number {
    const { shown, width } = this.troupe;
    const constant = measure?.constant ?? NaN;
    const terms = (measure?.terms ?? []).map((term) => ({
      place: this.troupe.placeOf(term),
      factor: term.factor,
      low: term.low ?? -Infinity,
      high: term.high ?? Infinity,
    }));
    return () => {
      let sum = constant;
      for (const { place, factor, low, high } of terms)
        sum += factor * Math.min(Math.max(shown[this.figure * width + place] ?? NaN, low), high);
      return sum;
    };
  }

  /** What it gives puts the point into a vector, and tells whether it has a value. */
  private point(point: Solid_Triple | undefined, vector: Vector3): () => boolean {
    if (!point) return () => true;
    const [x, y, z] = [this.measure(point.x), this.measure(point.y), this.measure(point.z)];
    return () => Number.isFinite(vector.set(x(), y(), z()).lengthSq());
  }

  private all(solids: Solid[], setting: Setting): Step {
    const steps = solids.map((solid) => {
      const travels = setting.travels || (solid.kind !== Solid_Kind.AIM && termsOfPoints(solid).length > 0);
      const [first, second] = [this.point(solid.points[0], from), this.point(solid.points[1], to)];
      const inner = { matrix: setting.matrix, travels };
      const step = solid.kind < Solid_Kind.MOVE ? this.shape(solid, inner) : this.block(solid, inner);
      return () => first() && second() && step();
    });
    return () => {
      for (const step of steps) step();
    };
  }

  private block(block: Solid, setting: Setting): Step {
    const { look } = this;
    if (block.kind === Solid_Kind.IF) {
      const [conditions, inner] = [block.conditions.map((one) => this.measure(one)), this.all(block.solids, setting)];
      const holds = (condition: () => number) => condition() > 0;
      return () => conditions.every(holds) && inner();
    }
    const matrix = block.kind === Solid_Kind.OF ? setting.matrix : new Matrix4();
    const [inner, change] = [this.all(block.solids, { ...setting, matrix }), this.changeBy(block, matrix)];
    if (!change) return () => undefined;
    return () => {
      const { owner, uncertain } = look;
      change();
      if (matrix !== setting.matrix) matrix.premultiply(setting.matrix);
      inner();
      look.owner = owner;
      look.uncertain = uncertain;
    };
  }

  /** What a block does to the look, or sets a matrix to. There is nothing for a kind that is not known. */
  private changeBy(block: Solid, matrix: Matrix4): Step | undefined {
    const [amount, axis] = [this.measure(block.amount), axes[block.axis] ?? axes[2]];
    switch (block.kind) {
      case Solid_Kind.MOVE:
        return () => matrix.makeTranslation(from);
      case Solid_Kind.AIM:
        return () => aim(matrix, from);
      case Solid_Kind.TURN:
        return () => {
          const angle = amount();
          this.look.uncertain ||= !Number.isFinite(angle);
          matrix.makeRotationAxis(axis, Number.isFinite(angle) ? angle : 0);
        };
      case Solid_Kind.SPIN: {
        const angles = new Float64Array(this.troupe.form.parts.length);
        return () => {
          const rate = amount();
          const angle = (angles[this.figure] ?? 0) + (Number.isFinite(rate) ? rate * this.elapsed : 0);
          matrix.makeRotationAxis(axis, (angles[this.figure] = angle));
        };
      }
      case Solid_Kind.OF:
        return () => (this.look.owner = block.part);
      default:
        return undefined;
    }
  }

  private shape({ kind, colour, amount }: Solid, { matrix, travels }: Setting): Step {
    const figures = this.troupe.form.parts.length;
    const radius = this.measure(amount);
    const putter = (primitive: Primitive) => {
      const brush = this.onlooker.brush({ primitive, colour, travels, figures });
      return (centre: Vector3, turn: Quaternion) => {
        if (Math.min(size.x, size.y, size.z) > 0)
          brush(placed.compose(centre, turn, size).premultiply(matrix), this.look);
      };
    };
    const baller = () => {
      const put = putter("sphere");
      return (centre: Vector3, radius: number) => {
        size.setScalar(radius);
        put(centre, unturned);
      };
    };
    const stretch = () => {
      middle.copy(from).addScaledVector(span.subVectors(to, from), 0.5);
      along.setFromUnitVectors(axes[1], aside.copy(span).normalize());
    };
    if (kind === Solid_Kind.CAPTION)
      return () => this.onlooker.caption(this.look.owner, from.applyMatrix4(matrix), figures);
    if (kind === Solid_Kind.SPHERE) {
      const ball = baller();
      return () => ball(from, radius());
    }
    if (kind === Solid_Kind.BOX) {
      const put = putter("box");
      return () => {
        size.set(Math.abs(to.x - from.x), Math.abs(to.y - from.y), Math.abs(to.z - from.z));
        put(middle.lerpVectors(from, to, 0.5), unturned);
      };
    }
    if (kind === Solid_Kind.SPRAY) {
      const ball = baller();
      return () => {
        stretch();
        this.spray(radius(), ball);
      };
    }
    if (kind === Solid_Kind.KIND_UNSPECIFIED) return () => undefined;
    const ball = kind === Solid_Kind.CAPSULE ? baller() : undefined;
    const put = putter(kind === Solid_Kind.CONE ? "cone" : "cylinder");
    return () => {
      const across = radius();
      stretch();
      ball?.(from, across);
      ball?.(to, across);
      size.set(across, span.length(), across);
      put(middle, along);
    };
  }

  private spray(radius: number, ball: (centre: Vector3, radius: number) => void) {
    for (let drop = 0; drop < drops; drop++) {
      const flown = (this.time / flightSeconds + ((drop * 11) % drops) / drops) % 1;
      aside.setFromCylindricalCoords(radius * Math.sqrt(drop / drops), drop * goldenAngle, 0);
      ball(aside.applyQuaternion(along).add(span).multiplyScalar(flown).add(from), 0.01 + radius / 25);
    }
  }
}
