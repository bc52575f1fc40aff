import {
  BoxGeometry,
  ConeGeometry,
  CylinderGeometry,
  InstancedBufferAttribute,
  InstancedMesh,
  MeshLambertMaterial,
  SphereGeometry,
  type BufferGeometry,
  type Color,
  type Matrix4,
} from "three";
import type { Primitive } from "./poser";

const geometries: Record<Primitive, (coarse: boolean) => BufferGeometry> = {
  box: () => new BoxGeometry(),
  sphere: (coarse) => (coarse ? new SphereGeometry(1, 7, 5) : new SphereGeometry(1, 14, 10)),
  cylinder: (coarse) => new CylinderGeometry(1, 1, 1, coarse ? 6 : 18),
  cone: (coarse) => new ConeGeometry(1, 1, coarse ? 6 : 18),
};

const channels = [0, 0, 0];

function doubled({ array, itemSize }: InstancedBufferAttribute): InstancedBufferAttribute {
  const more = new Float32Array(2 * array.length);
  more.set(array);
  return new InstancedBufferAttribute(more, itemSize);
}

/** All the shapes of one primitive and opacity, which are drawn in one call however many there are. */
export class Batch {
  readonly mesh: InstancedMesh<BufferGeometry, MeshLambertMaterial>;
  readonly owners: string[] = [];
  private colours = new InstancedBufferAttribute(new Float32Array(3 * 64), 3);
  private count = 0;
  private changed = false;

  /** `coarse` shapes have few faces, and no shadow falls on them. */
  constructor(primitive: Primitive, opacity: number, coarse: boolean) {
    const transparent = opacity < 1;
    const material = new MeshLambertMaterial({ opacity, transparent, depthWrite: !transparent });
    this.mesh = new InstancedMesh(geometries[primitive](coarse), material, this.colours.count);
    Object.assign(this.mesh, {
      frustumCulled: false,
      castShadow: !transparent,
      receiveShadow: !transparent && !coarse,
    });
    this.mesh.instanceColor = this.colours;
  }

  add(matrix: Matrix4, colour: Color, owner: string) {
    const { mesh } = this;
    if (this.count === this.colours.count) {
      mesh.dispose();
      mesh.instanceMatrix = doubled(mesh.instanceMatrix);
      mesh.instanceColor = this.colours = doubled(this.colours);
    }
    this.write(mesh.instanceMatrix, matrix.elements);
    this.write(this.colours, colour.toArray(channels));
    this.owners[this.count++] = owner;
  }

  /** Ends one pose and begins the next. Tells whether it differed from the one before. */
  close(): boolean {
    const changed = this.changed || this.count !== this.mesh.count;
    if (changed) {
      this.mesh.count = this.count;
      this.mesh.boundingSphere = null;
      this.mesh.instanceMatrix.needsUpdate = this.colours.needsUpdate = true;
    }
    this.count = 0;
    this.changed = false;
    return changed;
  }

  dispose() {
    for (const held of [this.mesh, this.mesh.geometry, this.mesh.material]) held.dispose();
  }

  private write({ array }: InstancedBufferAttribute, numbers: readonly number[]) {
    const start = this.count * numbers.length;
    for (let index = 0; index < numbers.length && !this.changed; index++)
      this.changed = array[start + index] !== Math.fround(numbers[index] ?? 0);
    for (let index = 0; index < numbers.length; index++) array[start + index] = numbers[index] ?? 0;
  }
}
